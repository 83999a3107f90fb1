// The registry of the fields that terms keep for each particle of fluid, beside the store's own
// position, motion and tag.
#pragma once

#include <string>
#include <vector>

#include "engine/compute/buffer.hpp"

namespace springtide {

struct FieldDefinition {
    std::string name;
    // True if a particle keeps its value through the sort. A field that each step writes after the
    // sort, and reads before the next, need not be carried.
    bool carried = false;
    // How many of its reals a checkpoint holds, as "fluid/<name>". With 0 it is not saved.
    std::size_t saved_columns = 0;
    // Each of its reals at the start, in a particle from an inlet if the field is carried, and
    // after restoring a checkpoint that lacks the field.
    double initial = 0;
};

template <class Real>
class FluidFields {
  public:
    struct Field : FieldDefinition {
        std::uint32_t width;   // reals for each particle
        Buffer<Real> values;   // in the order of the sorted particles
        Buffer<Real> stashed;  // where a carried field waits during the sort
        bool rides;            // The kernels that move the particles also carry it.

        void reset() {
            if (initial == 0) return values.clear();
            values.upload(std::vector<Real>(values.size(), Real(initial)));
        }
    };

    FluidFields(ComputeDevice& device, std::size_t capacity)
        : device_(device), capacity_(capacity) {}

    // Adds a field whose `Value` is a real or a struct of reals. The buffer is a view, which is
    // valid as long as the registry.
    template <class Value>
    [[nodiscard]] Buffer<Value> declare(const FieldDefinition& definition) {
        static_assert(sizeof(Value) % sizeof(Real) == 0);
        // NOLINTNEXTLINE(bugprone-sizeof-expression): a value may be a single real.
        constexpr std::uint32_t width = sizeof(Value) / sizeof(Real);
        const bool rides =
            definition.carried && width == 1 && definition.initial == 0 && riders_.size() < 2;
        if (rides) riders_.push_back(fields_.size());
        fields_.push_back({definition,
                           width,
                           {device_, width * capacity_},
                           {device_, definition.carried ? width * capacity_ : 0},
                           rides});
        fields_.back().reset();
        return fields_.back().values.template as<Value>();
    }

    // The first two carried fields that are one real and start at 0 ride along with the particles:
    // see kernels/core/sort.h. Past the last of them, `rider` gives a field that is empty.
    [[nodiscard]] std::uint32_t riders() const { return std::uint32_t(riders_.size()); }
    [[nodiscard]] Field& rider(std::size_t k) {
        return k < riders_.size() ? fields_[riders_[k]] : none_;
    }

    [[nodiscard]] auto begin() { return fields_.begin(); }
    [[nodiscard]] auto end() { return fields_.end(); }
    [[nodiscard]] auto begin() const { return fields_.begin(); }
    [[nodiscard]] auto end() const { return fields_.end(); }

  private:
    ComputeDevice& device_;
    std::size_t capacity_;
    std::vector<Field> fields_;
    std::vector<std::size_t> riders_;
    Field none_{{}, 1, {device_, 0}, {device_, 0}, false};
};

}  // namespace springtide
