// A graph, settling under the forces of `layout` from its first sketch.
#include <numeric>

#include "api/player/source.hpp"
#include "studies/graph_layout/layout.hpp"
#include "studies/graph_layout/packing.hpp"
#include "studies/graph_layout/placement.hpp"
#include "studies/graph_layout/relaxation.hpp"
#include "studies/graph_layout/sketch.hpp"

namespace springtide::viewer {
namespace {

class GraphSource final : public Source {
  public:
    GraphSource(Playback& on, const std::string& path)
        : Source(on),
          graph_(read_graph(path)),
          finest_(layout::finest_level(graph_)),
          kernels_{*playback.engines.first().device()} {
        RenderSettings settings;
        settings.look.legend = false;
        now.kind = Kind::graph;
        now.settings = std::make_shared<RenderSettings>(settings);
        now.nodes = std::make_shared<std::vector<std::string>>(graph_.names);
        now.particles = graph_.names.size();
        now.backend = playback.engines.first().backend_name();
        now.accumulate = name_of(layout::strategy_of(playback.engines.first()));
        reset();
    }

    void begin() override {
        Scenery scenery;
        scenery.dimensions = 2;
        scenery.parts = {{"graph", PartKind::network}};
        scenery.solid_points = std::uint32_t(graph_.names.size());
        for (const Vector& place : places()) {
            scenery.add_point(place, 0);
            scenery.bounds.extend(1.2 * place);
        }
        // It sets the size of nodes and edges, which stay small in a small graph.
        scenery.spacing = std::clamp(scenery.bounds.diagonal().norm() / 70, 0.05, 0.5);
        // Edges are then coloured by their length against the mean.
        double length = 0;
        for (const Edge& edge : graph_.edges) {
            scenery.springs.push_back({edge.a, edge.b});
            length += (scenery.points[edge.a] - scenery.points[edge.b]).norm();
        }
        scenery.rest_lengths.assign(graph_.edges.size(), length / double(graph_.edges.size()));
        present(std::move(scenery));
        show();
    }

    bool tick(double seconds_since_last) override {
        owed_ = std::min(owed_ + playback.controls.speed * film_rate * seconds_since_last, 1.0);
        if (!playback.painter.wants_state()) return false;
        if (playback.controls.playing && now.steps > hot_steps) reset();
        if (playback.controls.playing && owed_ >= 1) step(1);
        if (!unseen) return false;
        show();
        return true;
    }

    void step(int direction) override {
        if (direction < 0) return;
        if (!relaxation_ || now.steps > hot_steps) {
            playback.controls.playing = false;
            return;
        }
        const Stopwatch watch;
        const int steps = now.steps == hot_steps ? cooling_steps : 1;
        relaxation_->settle(steps);
        kernels_.device.finish();
        now.steps += std::uint64_t(steps);
        if (now.steps > hot_steps) playback.controls.playing = false;
        now.step_ms = 1e3 * watch.seconds() / steps;
        owed_ = 0;
        unseen = true;
    }

    void reset() override {
        now.steps = 0;
        unseen = true;
        const layout::Level& level = finest_.level;
        if (level.size() == 0) return;
        layout::Random random(1);
        layout::Points points = layout::sketch(level, 2, random);
        layout::place_children(level, std::vector(level.size(), layout::no_node), {}, 2, random,
                               points);
        const auto repulsions = layout::balance(level, 2, points);
        relaxation_ = std::make_unique<layout::Relaxation<float>>(
            kernels_, level, points, repulsions,
            layout::RelaxationOptions{2, layout::strategy_of(playback.engines.first())});
    }

  private:
    static constexpr std::uint64_t hot_steps = 120;
    static constexpr int cooling_steps = 40;

    [[nodiscard]] std::vector<Vector> places() const {
        const layout::Points found = relaxation_ ? relaxation_->points() : layout::Points();
        layout::Points points(graph_.names.size());
        // Packing turns each component to its long axis, which in a round one is never still.
        if (found.size() == points.size() && finest_.level.component_count() == 1) {
            for (std::size_t k = 0; k < found.size(); ++k) points[finest_.originals[k]] = found[k];
        } else {
            points = layout::pack_components(finest_, found, points.size(), 2);
        }
        for (Vector& point : points) std::swap(point.y(), point.z());
        return points;
    }

    void show() {
        Moment moment;
        Particles& nodes = moment.particles;
        nodes.resize(graph_.names.size());
        std::iota(nodes.id.begin(), nodes.id.end(), 0U);
        nodes.mass.assign(nodes.size(), 1);
        nodes.velocity.assign(nodes.size(), Vector::Zero());
        nodes.position = places();
        playback.painter.show(0, [&](Renderer& renderer) { renderer.load(moment); });
        find_followed(moment);
        unseen = false;
    }

    Graph graph_;
    layout::FinestLevel finest_;
    Kernels<float> kernels_;
    std::unique_ptr<layout::Relaxation<float>> relaxation_;
    double owed_ = 0;  // steps
};

}  // namespace

std::unique_ptr<Source> open_graph(Playback& playback, const std::string& path) {
    return std::make_unique<GraphSource>(playback, path);
}

}  // namespace springtide::viewer
