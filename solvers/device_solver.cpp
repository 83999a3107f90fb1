#include "solvers/device_solver.hpp"

#include "engine/base/in_parallel.hpp"
#include "engine/model/diagnostics/orientations.hpp"
#include "engine/model/diagnostics/stress.hpp"
#include "engine/model/fluid/absorbers.hpp"
#include "engine/model/fluid/flows.hpp"
#include "engine/step/readout.hpp"
#include "engine/step/ringing_damper.hpp"
#include "engine/step/solid_exchange.hpp"
#include "engine/step/stepper.hpp"
#include "solvers/contact/body_contact.hpp"
#include "solvers/contact/bounce_damper.hpp"
#include "solvers/contact/load_exchange.hpp"
#include "solvers/contact/shape_contact.hpp"
#include "solvers/elements/element_term.hpp"
#include "solvers/formulas/formula_terms.hpp"
#include "solvers/has_store.hpp"
#include "solvers/joined_solver.hpp"
#include "solvers/machines/machine_terms.hpp"
#include "solvers/rigid/rigid_term.hpp"
#include "solvers/slab_solver.hpp"
#include "solvers/sph/borrowed_mass.hpp"
#include "solvers/sph/flow_term.hpp"
#include "solvers/sph/sound_speed_follower.hpp"
#include "solvers/sph/sph_term.hpp"
#include "solvers/springs/lattice_term.hpp"
#include "solvers/springs/spring_term.hpp"

namespace springtide {
namespace {

GridRequest grid_of(const Model& model, const Sharing* sharing) {
    GridRequest request = grid_for(model);
    if (sharing != nullptr) request.window = sharing->slabs.window(model.ranks->rank());
    return request;
}

template <class Real>
class SolverIn final : public SlabSolver, public HasStore<Real> {
  public:
    using K = kernels::Source<Real>;

    SolverIn(const Model& model, ComputeDevice& device, std::optional<PointLayout> layout,
             const Join<Real>& join = {}, Sharing* sharing = nullptr)
        : model_(model),
          walls_(sharing != nullptr ? sharing->walls : model.walls),
          share_(sharing != nullptr && sharing->solids ? &*sharing->solids : nullptr),
          store_(device, grid_of(model, sharing),
                 sharing != nullptr ? sharing->slabs.capacity(model.ranks->rank())
                                    : fluid_capacity(model),
                 model.structure->size()),
          tracks_(model, store_),
          stepper_(model, store_, make_terms(layout, join)),
          readout_(model, store_) {
        if (exchange_ && ringing_) exchange_->keep_too(ringing_->steady_forces());
        if (sharing != nullptr) store_.halo = std::make_unique<Halo<Real>>(store_, *sharing);
    }

    void load(const Particles& state) override {
        const std::size_t count = model_.fluid_count(state);
        auto motions = large_vector<typename K::Vec4>(count);
        auto tags = large_vector<typename K::Tag>(count);
        auto airs = large_vector<Real>(count);
        for_each_in_parallel(count, [&](std::size_t i) {
            airs[i] = Real(state.air[i]);
            motions[i] =
                K::vec4(to_vec3<Real>(state.velocity[i]), Real(model_.compression_of(state, i)));
            tags[i] = K::fluid_tag(Real(state.mass[i]), std::int64_t(state.id[i]), state.object[i]);
        });
        store_.load(std::span(state.position).first(count), motions, tags);
        store_.load_field("air", airs);
        store_.solids.load(model_, store_.layout, state);
    }

    void start(Accumulate accumulate) override {
        sound_speed_.control.reset();
        absorbers_.reset();
        tracks_.set_motions(absorbers_.motions());
        stepper_.start(accumulate);
        if (sph_) sph_->settle_ghosts();
        absorbers_.start(*this);
        orientations_.start(*this);
    }
    void save(SavedState& state) const override {
        gather_solids();
        sound_speed_.control.save(state);
        absorbers_.save(state);
        stepper_.save(state);
        orientations_.save(state);
    }
    void restore(const SavedState& state) override {
        sound_speed_.control.restore(state);
        absorbers_.restore(state);
        tracks_.set_motions(absorbers_.motions());
        stepper_.restore(state);
        orientations_.restore(state, *this);
    }
    void repeat_forces() override { stepper_.repeat_forces(); }
    [[nodiscard]] bool may_coast() const override { return stepper_.may_coast(); }
    [[nodiscard]] const SolverStatus& status() const override { return stepper_.status(); }
    void advance(double time, std::uint64_t most_steps) override {
        if (time > status().time && most_steps > 0) sound_speed_.follow(stepper_);
        if (exchange_) exchange_->leave_far_points();
        stepper_.advance(time, most_steps);
        if (status().fault) return;
        if (sph_) sph_->settle_ghosts();
        if (status().steps % steps_between_checks == 0 && absorbers_.follow(*this))
            tracks_.set_motions(absorbers_.motions());
        orientations_.follow(*this);
    }

    Slabs::Counts count_columns() override { return store_.halo->count_columns(); }
    void copy_solids_from_leader() override {
        gather_solids();
        stepper_.copy_solids_from_leader();
    }

    ParticleStore<Real>& store() override { return store_; }

    [[nodiscard]] const ParticleStore<float>* single_store() const override {
        if constexpr (std::is_same_v<Real, float>) return &store_;
        return nullptr;
    }

    [[nodiscard]] std::vector<std::uint32_t> broken_springs() const override {
        auto own =
            formulas_.with_broken(springs_ ? springs_->broken() : std::vector<std::uint32_t>());
        return exchange_ ? exchange_->all_broken(std::move(own)) : own;
    }

    std::vector<ContactForce> contacts() override {
        std::vector<ContactForce> found;
        if (shape_contact_) found = shape_contact_->contacts(model_);
        if (!body_contact_ || !contact_loads_) return found;
        const auto forces = contact_loads_->forces_of(*body_contact_);
        for (std::size_t body = 0; body < model_.scene.bodies.size(); ++body) {
            const std::size_t object = model_.scene.fluids.size() + body;
            std::size_t point = model_.structure->objects[body].first;
            for (const Vector& position : points_of(object)) {
                const Vector force = to_vector(forces[point++]);
                if (!force.isZero(0)) found.push_back({position, force, object});
            }
        }
        return found;
    }

    std::vector<Rates> rates() override {
        gather_solids();
        return readout_.rates();
    }

    void watch(const std::vector<SamplePoint>& points) override {
        watched_ = points.size();
        if (sph_) sph_->watch(points);
    }

    std::vector<FieldSample> sample() override {
        return sph_ ? sph_->sample() : std::vector<FieldSample>(watched_);
    }

    double front(std::size_t fluid, Direction direction) override {
        return readout_.front(fluid, direction);
    }
    Vector centre_of(std::size_t object) override {
        if (!model_.is_fluid(object)) gather_body(object - model_.scene.fluids.size());
        return readout_.centre_of(object);
    }
    Vector position_of(std::uint64_t id) override {
        Vector found = readout_.position_of(id);
        const std::size_t point = id - model_.structure->first_id;
        if (!exchange_ || point >= store_.solids.size()) return found;
        return model_.ranks->gather(found)[exchange_->owner_of(point)];
    }
    std::vector<Vector> points_of(std::size_t object) override {
        gather_body(object - model_.scene.fluids.size());
        return readout_.points_of(object);
    }

    Load load_on(std::size_t owner, const Vector& about) override {
        Load load = sph_ ? sph_->load_on(owner, about, stepper_.clock(), gauges_) : Load();
        if (shape_contact_ && owner < model_.solids.size())
            load +=
                searchers()
                    .sum(gauges_.load_of(shape_contact_->loads_from(std::uint32_t(owner), about)))
                    .reversed();
        return load;
    }
    [[nodiscard]] Motions wall_motions() const override { return absorbers_.motions(); }
    BodyMotion motion_of(std::size_t body) override {
        gather_body(body);
        return gauges_.motion_of(body);
    }
    [[nodiscard]] Vector orientation_of(std::size_t owner) const override {
        return orientations_.of(owner);
    }
    double tension_in(std::size_t body, std::size_t mooring) override {
        return rigid_.tension_in(body, mooring);
    }
    JointReading read_joint(std::size_t joint) override { return machines_.read_joint(joint); }
    Load load_on_pin(const Pin& pin, const Vector& about) override {
        if (!pin.to) gather_solids();
        return machines_.load_on_pin(pin, about);
    }
    double fluid_in(const FluidBox& box) override { return gauges_.fluid_in(box); }

  private:
    // Those that divide the search for contact.
    [[nodiscard]] const Ranks& searchers() const {
        return share_ != nullptr ? *model_.ranks : Ranks::alone();
    }
    void gather_solids() const {
        if (exchange_) exchange_->gather_points();
    }
    // Every rank moves all the points of a rigid one.
    void gather_body(std::size_t solid) const {
        if (!model_.structure->rigid_of(solid)) gather_solids();
    }

    std::function<Particles()> capture_with(FieldChoice fields) override {
        gather_solids();
        return [this, fields, unpack = readout_.capture(fields), broken = broken_springs(),
                gain = status().sound_speed_gain, motions = wall_motions(),
                joints = machines_.joint_coordinates()] {
            Particles state = unpack();
            state.broken_springs = broken;
            state.sound_speed_gain = gain;
            state.wall_motions = motions;
            state.joint_coordinates = joints;
            add_host_fields(model_, fields, state);
            return state;
        };
    }

    std::vector<Term<Real>*> make_terms(std::optional<PointLayout> layout, const Join<Real>& join) {
        const SceneDefinition& scene = model_.scene;
        const Structure& structure = *elastic_.structure;
        std::vector<Term<Real>*> terms;
        if (!scene.fluids.empty()) terms.push_back(&sph_.emplace(model_, walls_, store_, tracks_));
        if (!model_.numerics.borrowing.bodies.empty())
            terms.push_back(
                &borrowed_mass_.emplace(model_, store_.kernels, rigid_, *sph_->boundary()));
        if (sph_ && model_.inlets.size() + scene.outlets.size() + scene.beaches.size() > 0)
            terms.push_back(&flows_.emplace(model_, store_, tracks_, sph_->boundary()));
        if (!structure.rigid_bodies.empty()) terms.push_back(&rigid_);
        if (has_linear_springs(structure.springs))
            terms.push_back(&springs_.emplace(elastic_, store_, layout));
        if (!structure.lattice_cells.empty()) terms.push_back(&lattice_.emplace(elastic_, store_));
        if (structure.element_count() > 0) terms.push_back(&elements_.emplace(elastic_, store_));
        formulas_.add_laws_to(terms);
        if (share_ != nullptr) {
            exchange_ = std::make_unique<SolidExchange<Real>>(model_, *share_, store_);
            terms.push_back(exchange_.get());
        }
        if (model_.numerics.substeps.ringing_gain > 0)
            terms.push_back(&ringing_.emplace(model_, store_));
        const bool shapes = has_shapes_to_touch(model_);
        const bool soft = soft_bodies_can_touch(scene);
        if (shapes || soft) contact_loads_.emplace(store_, rigid_, searchers());
        if (shapes)
            terms.push_back(
                &shape_contact_.emplace(model_, store_, tracks_, rigid_, *contact_loads_));
        if (soft)
            terms.push_back(
                &body_contact_.emplace(model_, SoftSurfaces(model_), store_, *contact_loads_));
        if (contact_loads_ && share_ != nullptr)
            terms.push_back(&load_exchange_.emplace(store_, *contact_loads_));
        if (const auto bouncing = bouncing_bodies(model_); !bouncing.empty())
            terms.push_back(&bounces_.emplace(model_, bouncing, store_, contact_loads_.value()));
        if (contact_loads_) terms.push_back(&*contact_loads_);
        terms.push_back(&tracks_);
        formulas_.add_forces_to(terms);
        machines_.add_to(terms, rigid_, tracks_, walls_,
                         sph_ && sph_->boundary() ? &sph_->boundary()->layer() : nullptr);
        if (join) join(store_, terms);
        if (sph_) sph_->add_last_terms_to(terms);
        return terms;
    }

    const Model& model_;
    const std::vector<WallParticle>& walls_;
    const SolidShare* share_;
    const Model& elastic_ = share_ != nullptr ? share_->model : model_;
    ParticleStore<Real> store_;
    Tracks<Real> tracks_;
    FormulaTerms<Real> formulas_{model_, elastic_, store_};
    std::optional<SphTerm<Real>> sph_;
    std::optional<FlowTerm<Real>> flows_;
    RigidTerm<Real> rigid_{model_, store_};
    std::optional<BorrowedMass<Real>> borrowed_mass_;
    std::optional<SpringTerm<Real>> springs_;
    std::optional<LatticeTerm<Real>> lattice_;
    std::optional<ElementTerm<Real>> elements_;
    std::unique_ptr<SolidExchange<Real>> exchange_;
    std::optional<RingingDamper<Real>> ringing_;
    std::optional<ContactLoads<Real>> contact_loads_;
    std::optional<ShapeContact<Real>> shape_contact_;
    std::optional<BodyContact<Real>> body_contact_;
    std::optional<LoadExchange<Real>> load_exchange_;
    std::optional<BounceDamper<Real>> bounces_;
    MachineTerms<Real> machines_{model_, store_};
    Stepper<Real> stepper_;
    Readout<Real> readout_;
    Gauges<Real> gauges_{model_, store_};
    Orientations orientations_{model_};
    Absorbers absorbers_{model_};
    SoundSpeedFollower<Real> sound_speed_{model_, store_};
    std::size_t watched_ = 0;
};

}  // namespace

std::unique_ptr<DeviceSolver> make_device_solver(const Model& model, ComputeDevice& device,
                                                 Precision precision,
                                                 std::optional<PointLayout> layout) {
    if (precision == Precision::single)
        return std::make_unique<SolverIn<float>>(model, device, layout);
    return std::make_unique<SolverIn<double>>(model, device, layout);
}

std::unique_ptr<SlabSolver> make_slab_solver(const Model& model, ComputeDevice& device,
                                             Precision precision, std::optional<PointLayout> layout,
                                             Sharing& sharing) {
    if (precision == Precision::single)
        return std::make_unique<SolverIn<float>>(model, device, layout, nullptr, &sharing);
    return std::make_unique<SolverIn<double>>(model, device, layout, nullptr, &sharing);
}

std::unique_ptr<DeviceSolver> make_joined_solver(const Model& model, ComputeDevice& device,
                                                 Precision precision, const Joins& joins) {
    if (precision == Precision::single)
        return std::make_unique<SolverIn<float>>(model, device, std::nullopt, joins.single);
    return std::make_unique<SolverIn<double>>(model, device, std::nullopt, joins.double_);
}

}  // namespace springtide
