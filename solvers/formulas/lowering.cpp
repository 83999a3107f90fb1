#include "solvers/formulas/lowering.hpp"

#include <algorithm>
#include <numeric>

#include "engine/scene/formula.hpp"

namespace springtide {
namespace {

using expression::Node;
using expression::Operation;

enum class Varies { never, in_time, with_particles };

std::vector<Varies> variation_of(const std::vector<Node>& nodes) {
    std::vector<Varies> varies(nodes.size(), Varies::never);
    for (std::size_t k = 0; k < nodes.size(); ++k) {
        const Node& node = nodes[k];
        if (node.operation == Operation::input && node.slot < slots::parameters) {
            const bool timed = node.slot == slots::time || node.slot == slots::time_step;
            varies[k] = timed ? Varies::in_time : Varies::with_particles;
        }
        for (int j = 0; j < operand_count(node.operation); ++j)
            varies[k] = std::max(varies[k], varies[node.operands[j]]);
    }
    return varies;
}

}  // namespace

Lowered lower(const expression::Expression& expression, std::span<const double> inputs) {
    const std::vector<Node>& nodes = expression.nodes;
    const std::vector<Varies> varies = variation_of(nodes);
    const auto is_step = [&](std::size_t k) {
        return varies[k] != Varies::never && nodes[k].operation != Operation::input;
    };
    // The last node that a device reads each one for. A result is read after them all.
    std::vector<std::size_t> last_use(nodes.size());
    for (std::size_t k = 0; k < nodes.size(); ++k) {
        if (!is_step(k)) continue;
        for (const std::uint32_t operand : nodes[k].operands) last_use[operand] = k;
    }
    for (const std::uint32_t result : expression.results) last_use[result] = nodes.size();

    expression::Expression every{nodes, std::vector<std::uint32_t>(nodes.size())};
    std::iota(every.results.begin(), every.results.end(), 0U);
    std::vector<double> values(nodes.size());
    every.evaluate(inputs, values);

    Lowered lowered;
    std::vector<std::uint32_t> places(nodes.size());
    for (std::size_t k = 0; k < nodes.size(); ++k) {
        if (last_use[k] == 0 || is_step(k)) continue;
        if (varies[k] == Varies::never) {
            places[k] = slots::parameters + std::uint32_t(lowered.uniforms.size());
            lowered.uniforms.push_back(values[k]);
        } else {
            places[k] = nodes[k].slot;
            lowered.inputs_used |= 1U << nodes[k].slot;
        }
    }
    lowered.registers = slots::parameters + std::uint32_t(lowered.uniforms.size());

    // A register is taken again once its value is spent, so that all of them stay in the cache.
    std::vector<std::uint32_t> spare;
    for (const Varies kind : {Varies::in_time, Varies::with_particles}) {
        lowered.timed = std::uint32_t(lowered.steps.size());
        for (std::size_t k = 0; k < nodes.size(); ++k) {
            if (!is_step(k) || varies[k] != kind) continue;
            if (spare.empty()) spare.push_back(lowered.registers++);
            places[k] = spare.back();
            spare.pop_back();
            const auto [a, b, c] = nodes[k].operands;
            lowered.steps.push_back(
                {nodes[k].operation, places[k], {places[a], places[b], places[c]}});
            if (kind == Varies::in_time ||
                std::any_of(expression.results.begin(), expression.results.end() - 1,
                            [&](std::uint32_t result) { return result == k; }))
                lowered.before_last = std::uint32_t(lowered.steps.size());
            for (const std::uint32_t operand : nodes[k].operands) {
                if (last_use[operand] != k || !is_step(operand) ||
                    varies[operand] == Varies::in_time)
                    continue;
                spare.push_back(places[operand]);
                last_use[operand] = 0;
            }
        }
    }
    for (const std::uint32_t result : expression.results) lowered.results.push_back(places[result]);
    return lowered;
}

}  // namespace springtide
