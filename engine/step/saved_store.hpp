// Puts the particle store, and what terms keep beside it, into a saved state and back.
#pragma once

#include "engine/model/saved_state.hpp"
#include "engine/step/particle_store.hpp"

namespace springtide {

// Saves the first `columns` of x, y, z and w.
template <class Vec4>
void put_rows(SavedState& state, const std::string& name, const std::vector<Vec4>& rows,
              std::size_t columns) {
    std::vector<decltype(Vec4::x)> values(rows.size() * columns);
    for (std::size_t k = 0; k < rows.size(); ++k) {
        const std::array row{rows[k].x, rows[k].y, rows[k].z, rows[k].w};
        std::copy_n(row.begin(), columns, &values[k * columns]);
    }
    state.put(name, std::move(values), columns);
}

// There are three columns or four.
template <class Vec4>
std::vector<Vec4> get_rows(const SavedState& state, const std::string& name, std::size_t count,
                           std::size_t columns) {
    const auto values = state.get<decltype(Vec4::x)>(name, count * columns);
    std::vector<Vec4> rows(count);
    for (std::size_t k = 0; k < count; ++k) {
        const auto* row = &values[k * columns];
        rows[k] = {row[0], row[1], row[2], columns == 4 ? row[3] : 0};
    }
    return rows;
}

template <class Real>
class SavedStore {
  public:
    using K = kernels::Source<Real>;
    using Places = std::vector<typename K::Place>;

    // Places are saved in metres, and in fixed-point units too, which give the same bits on the
    // same grid.
    static void put_places(SavedState& state, const std::string& group,
                           const GridLayout<Real>& layout, const Places& places);
    static Places get_places(const SavedState& state, const std::string& group,
                             const GridLayout<Real>& layout, std::size_t count);

    static void save(const ParticleStore<Real>& store, SavedState& state);
    // Its solids alone. The second gives how many of their points are lost.
    static void save_solids(const ParticleStore<Real>& store, SavedState& state);
    static std::uint32_t restore_solids(const Model& model, ParticleStore<Real>& store,
                                        const SavedState& state);

    // Restores the store, which must have been loaded from this model.
    SavedStore(const Model& model, ParticleStore<Real>& store, const SavedState& state);

    [[nodiscard]] std::uint32_t lost_solids() const { return lost_solids_; }

  private:
    void restore_fluid(const Model& model, ParticleStore<Real>& store);
    // Gives `width` reals for each sorted particle. Those past the saved columns are `rest`.
    [[nodiscard]] std::vector<Real> sorted_rows(const std::string& name, std::size_t columns,
                                                std::size_t width, Real rest) const;
    void restore_fields(ParticleStore<Real>& store) const;

    const SavedState& state_;
    std::size_t saved_rows_ = 0;
    std::vector<std::uint32_t> rows_;  // the saved one of each sorted particle
    std::uint32_t lost_solids_ = 0;
};

}  // namespace springtide
