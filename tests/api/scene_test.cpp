#include "tests/api/support.hpp"

namespace springtide::api {
namespace {

Table pair_named(const std::string& name) {
    const std::vector<Vector3> points{{0, 0, 0}, {1.2, 0, 1e-20}};
    return {{"name", name}, {"points", points}, {"mass", {1, 3.5}}};
}

TEST(ApiScene, IsBuiltAsTheFileThatSomeoneWouldWrite) {
    const Scene scene = Scene::build({{"simulation", Table{{"duration", 2}, {"periodic", {"x"}}}},
                                      {"network", {pair_named("a")}},
                                      {"wall", std::vector<Value>()}});
    EXPECT_EQ(scene.text(),
              "wall = []\n[simulation]\nduration = 2\nperiodic = [\"x\"]\n\n[[network]]\n"
              "name = \"a\"\npoints = [[0, 0, 0], [1.2, 0, 1e-20]]\nmass = [1, 3.5]\n");
    EXPECT_EQ(scene.with({{"simulation.duration", 0.1 + 0.2}}).duration(), 0.1 + 0.2);
    EXPECT_EQ(scene.duration(), 2);
}

TEST(ApiScene, TextStaysText) {
    const std::string name = R"(é\" } [simulation] # '\u0041)";
    const Table probe{{"kind", "position"}, {"of", name}};
    const Scene scene = Scene::build({{"simulation", Table{{"duration", 1}}},
                                      {"network", {pair_named(name)}},
                                      {"probes", Table{{"a.b = \"c", probe}}}});
    EXPECT_THAT(scene.objects(), testing::ElementsAre(name));
    EXPECT_THAT(scene.probes(), testing::ElementsAre("a.b = \"c"));
    EXPECT_THAT(
        [&] {
            return small_dam().with({{"fluid.water.name", "a\nb = 1"}});
        },
        refuses("must be one line"));
}

TEST(ApiScene, AMistakeIsNamed) {
    EXPECT_THAT(
        [] {
            return Scene::build({{"simulation", Table{{"durashun", 1}}}}, "mine");
        },
        refuses("mine:2:1: unknown key \"durashun\""));
    EXPECT_THAT([] { return Device(DeviceOptions{.backend = "gpu"}); },
                refuses("the choices are auto, cuda, opencl, cpu, reference"));
    EXPECT_THAT([] { return Device(DeviceOptions{.threads = 0}); }, refuses("from 1 to 1024"));
}

}  // namespace
}  // namespace springtide::api
