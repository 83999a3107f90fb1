#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "kernels/backends/table.hpp"

namespace springtide {

// The tuned kernel of this name if there is one and it is wanted, or else the portable one.
template <class Entry>
const Entry& look_up(std::string_view name, bool want_tuned, kernels::KernelTables<Entry> tables) {
    for (const auto table : {want_tuned ? tables.tuned() : tables.portable(), tables.portable()}) {
        for (std::size_t k = 0; k < table.size; ++k) {
            if (table.entries[k].name == name) return table.entries[k];
        }
    }
    throw std::logic_error("no kernel is named " + std::string(name));
}

}  // namespace springtide
