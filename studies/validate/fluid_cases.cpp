#include "studies/validate/fluid_cases.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace springtide {
namespace shipped {
extern const char* const air_on_water;
extern const char* const buoyant_cloth;
extern const char* const ceiling;
extern const char* const cork_on_floor;
extern const char* const floor_inlet;
extern const char* const foam_raft;
extern const char* const free_rotor;
extern const char* const gauge_over_blocks;
extern const char* const gauge_under_raft;
extern const char* const honey_spin;
extern const char* const honey_thread;
extern const char* const load_on_seawall;
extern const char* const nozzle;
extern const char* const pipe_pressure_drop;
extern const char* const poured_water;
extern const char* const probe_on_moving_wall;
extern const char* const siphon;
extern const char* const slosh_volume;
extern const char* const syringe;
extern const char* const thin_wall;
extern const char* const viscous_wave;
}  // namespace shipped

namespace {

Quantity of_state(std::string label, double (*function)(const Model&, const Particles&)) {
    return {.label = std::move(label), .probe = {}, .of_state = function};
}

Quantity height_of(std::string probe) { return {"height (m)", std::move(probe), 2}; }
Quantity gauge(std::string probe) { return {"level (m)", std::move(probe)}; }
Quantity pressure_on(std::string probe) { return {"pressure (Pa)", std::move(probe)}; }

double spin_momentum(const Model&, const Particles& state) {
    double sum = 0;
    for (std::size_t i = 0; i < state.size(); ++i)
        sum += state.mass[i] * state.velocity[i].cross(state.position[i]).y();
    return sum;
}

// The rate of the rigid rotation that fits the solid's points best, about the origin.
double rotor_spin(const Model& model, const Particles& state) {
    double moment = 0;
    double inertia = 0;
    for (std::size_t i = model.fluid_count(state); i < state.size(); ++i) {
        moment += state.position[i].cross(state.velocity[i]).y();
        inertia += state.position[i].squaredNorm();
    }
    return moment / inertia;
}

// The velocity's projection on the potential flow of a wave 1 m long, under a surface at 0.5 m.
double first_mode(const Model&, const Particles& state) {
    constexpr double number = 2 * std::numbers::pi;
    double sum = 0;
    for (std::size_t i = 0; i < state.size(); ++i) {
        const Vector& at = state.position[i];
        const Vector mode(-std::sin(number * at.x()), 0, std::cos(number * at.x()));
        sum += std::exp(number * (at.z() - 0.5)) * mode.dot(state.velocity[i]);
    }
    return sum / double(state.size());
}

// It is 0 until the thread has come down that far.
double speed_40_mm_down(const Model&, const Particles& state) {
    double sum = 0;
    int count = 0;
    for (std::size_t i = 0; i < state.size(); ++i) {
        if (std::abs(state.position[i].z() - 0.04) >= 0.004) continue;
        sum -= state.velocity[i].z();
        ++count;
    }
    return sum / std::max(count, 1);
}

double density_at_99th_percentile(const Model&, const Particles& state) {
    std::vector<double> values = state.density;
    const auto place = values.begin() + std::ptrdiff_t(values.size() * 99 / 100);
    std::ranges::nth_element(values, place);
    return *place;
}

double highest_particle(const Model&, const Particles& state) {
    return std::ranges::max(state.position, {}, [](const Vector& at) { return at.z(); }).z();
}

double fastest_particle(const Model&, const Particles& state) {
    return std::ranges::max(state.velocity, {}, [](const Vector& v) { return v.norm(); }).norm();
}

double share_kept_after_the_kick(const Trace& samples) {
    return samples.y.back() /
           samples.y[std::ranges::lower_bound(samples.x, 0.02) - samples.x.begin()];
}

// Prony's method: a damped sine obeys y(t + 2T) = a y(t + T) - exp(-2 rate T) y(t) for any lag T.
// The first samples are left out, since the wave is still being driven in them.
double decay_rate(const Trace& samples) {
    constexpr std::size_t first = 5;
    constexpr std::size_t lag = 10;
    Eigen::Matrix2d normal = Eigen::Matrix2d::Zero();
    Eigen::Vector2d right = Eigen::Vector2d::Zero();
    for (std::size_t k = first; k + 2 * lag < samples.y.size(); ++k) {
        const Eigen::Vector2d past(samples.y[k + lag], samples.y[k]);
        normal += past * past.transpose();
        right += past * samples.y[k + 2 * lag];
    }
    return -std::log(std::abs((normal.inverse() * right).y())) / samples.x[2 * lag];
}

}  // namespace

// Where a cheaper version doubles the spacing, its range is twice as wide, since the errors at a
// free surface are of first order. One that is only shorter keeps its range.
std::vector<RangeCase> fluid_cases() {
    return {
        {"poured water",
         shipped::poured_water,
         {{"centre's height", height_of("centre"), final_value, 0.098, 0.102},
          {"floor pressure", pressure_on("p"), mean_since(5), 1900, 2025}}},
        {"volume after sloshing",
         shipped::slosh_volume,
         {{"centre's height", height_of("water"), final_value, 0.0742, 0.0758}},
         {"wall.tank.motion.stop=4", "simulation.duration=30"}},
        {"spinning honey",
         shipped::honey_spin,
         {{"angular momentum kept", of_state("angular momentum (kg m/s)", spin_momentum),
           share_kept_after_the_kick, 0.99, 1.01, 1, false}}},
        {"free rotor",
         shipped::free_rotor,
         {{"spin", of_state("spin (rad/s)", rotor_spin), mean_since(1.39), 4.9, 5.1}}},
        {"viscous wave",
         shipped::viscous_wave,
         {{"rate of decay", of_state("first mode (m/s)", first_mode), decay_rate, 0.256, 0.312, 2,
           false}},
         {"simulation.spacing=0.02"}},
        {"honey thread",
         shipped::honey_thread,
         {{"speed", of_state("speed 40 mm below the slot (m/s)", speed_40_mm_down), final_value,
           0.1, 0.45}}},
        {.name = "nozzle",
         .scene = shipped::nozzle,
         .measures = {{"density",
                       of_state("99th percentile of density (kg/m³)", density_at_99th_percentile),
                       final_value, 990, 1015}},
         .cheaper = {"simulation.duration=0.3"},
         .may_lose_spray = true},
        // The probes are 0.1 m apart, and the gradient is 480 Pa/m.
        {"pipe",
         shipped::pipe_pressure_drop,
         {{"pressure drop", {"pressure drop (Pa)", "p1", 0, "p2"}, mean_since(1.2), 45.6, 50.4}}},
        {"cork on the floor",
         shipped::cork_on_floor,
         {{"height", height_of("cork"), final_value, 0.22, 0.36}}},
        {"foam raft",
         shipped::foam_raft,
         {{"height", height_of("raft"), mean_since(1), 0.2437, 0.2537}}},
        {"buoyant cloth",
         shipped::buoyant_cloth,
         {{"height", height_of("c"), final_value, 0.152, 0.26}}},
        {"ceiling",
         shipped::ceiling,
         {{"highest particle", of_state("height (m)", highest_particle), final_value, 0.2, 0.5}}},
        {"syringe", shipped::syringe, {{"level", gauge("level"), final_value, 0.19, 0.21}}},
        // The levels still swing at the end, by less than 30 mm.
        {"siphon",
         shipped::siphon,
         {{"upper level", gauge("upper"), mean_since(1), 0.29, 0.31, 2},
          {"lower level", gauge("lower"), mean_since(1), 0.29, 0.31, 2}},
         {"simulation.spacing=0.02"}},
        {"thin wall",
         shipped::thin_wall,
         {{"pressure on the shallow side", pressure_on("p"), mean_since(2), 760, 810}}},
        {"seawall",
         shipped::load_on_seawall,
         {{"thrust", {"load along x (N/m)", "load", 0}, mean_since(0.5), 11.9, 12.6},
          {"vertical load", {"load along z (N/m)", "load", 2}, mean_since(0.5), -0.3, 0.3}}},
        {"air on water",
         shipped::air_on_water,
         {{"top speed", of_state("top speed (m/s)", fastest_particle), final_value, 0, 0.05}}},
        {"gauge under a raft",
         shipped::gauge_under_raft,
         {{"level", gauge("under"), mean_since(0.25), 0.145, 0.155}}},
        {"gauges over blocks",
         shipped::gauge_over_blocks,
         {{"a still wall", gauge("still"), final_value, 0.295, 0.305},
          {"a wall that will move", gauge("later"), final_value, 0.295, 0.305},
          {"a body", gauge("body"), final_value, 0.295, 0.305}}},
        {"probe on a moving wall",
         shipped::probe_on_moving_wall,
         {{"least pressure", pressure_on("p_wall"), least_value, 950, 1200}}},
        {.name = "inlet in the floor",
         .scene = shipped::floor_inlet,
         .measures = {{"level", gauge("level"), final_value, 0.180, 0.186, 2}},
         .cheaper = {"simulation.spacing=0.01"},
         .must_not_warn = true},
    };
}

}  // namespace springtide
