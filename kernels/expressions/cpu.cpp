// The kernels of compiled.h for the instruction set with SPRINGTIDE_VECTOR_BITS. A batch is copied
// into planes, and is always whole, so no result depends on how threads share the work.
#include "kernels/backends/cpu/entry.hpp"
#include "kernels/expressions/interpreter.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

// The registers of the interpreter are apart from all else, which the compiler cannot see.
#define FOR_LANES(k) _Pragma("GCC ivdep") IN_LANES for (uint k = 0; (k) < batch_lanes; ++(k))

// Planes of cells, which are whole numbers of 32 bits in either precision.
struct HomePlanes {
    Planes<float> bits;

    template <class Home>
    [[nodiscard, gnu::always_inline]] Home at(uint k) const {
        const auto cell = bits.position(k);
        return {int(cell.x), int(cell.y), int(cell.z), 0};
    }
};

template <class Real>
struct Interpreted {
    SPRINGTIDE_USING_SOLIDS(Source<Real>);
    using Tag = typename K::Tag;
    using E = ExpressionSource<Real>;
    using Frame = typename E::Frame;
    using Routine = typename E::Routine;
    using Instruction = typename E::Instruction;
    using LawLink = typename E::LawLink;
    using LawMaterial = typename E::LawMaterial;

    static void report_pace(Clock* clock, const real (&stiffenings)[batch_lanes]) {
        real most = 0;
        for (const real one : stiffenings) most = greater(one, most);
        K::report_stiffening(clock, most);
    }

    static void push_points(Work work, PUSH_POINTS_PARAMETERS) {
        const Interpreter<Real> machine(routine, code, uniforms, *clock);
        const uint end = frame.sorted ? lesser(starts[grid.cell_count], work.end) : work.end;
        alignas(64) real stiffenings[batch_lanes]{};
        alignas(64) real masses[batch_lanes];
        Planes<Real> planes;
        HomePlanes cell_planes;
        uint last_cell = NO_CELL;
        Home fluid_homes[batch_lanes];
        Home last_home{};
        for (uint begin = work.begin; begin < end; begin += batch_lanes) {
            const uint count = lesser(end - begin, batch_lanes);
            const uint first = frame.first + begin;
            // The lanes past the end repeat the last particle.
            const auto at = [&](uint k) { return first + lesser(k, count - 1); };
            const auto load = [&](auto& to, const auto* from) {
                for (uint k = 0; k < batch_lanes; k += 4)
                    to.load(k, [&](uint j) { return from + at(k + j); });
            };
            if (machine.reads(INPUT_POSITION, 3)) {
                // Sorted particles come cell by cell, so most are spared the divisions.
                for (uint k = 0; frame.sorted && k < batch_lanes; ++k) {
                    if (cells[at(k)] == last_cell + 1 && last_cell != NO_CELL &&
                        last_home.x + 1 < grid.x.first + grid.x.cells) {
                        ++last_home.x;
                    } else if (cells[at(k)] != last_cell) {
                        last_home = K::home_of_cell(grid, K::locate(grid, {}, cells[at(k)]));
                    }
                    last_cell = cells[at(k)];
                    fluid_homes[k] = last_home;
                }
                for (uint k = 0; k < batch_lanes; k += 4) {
                    cell_planes.bits.load(k, [&](uint j) {
                        return frame.sorted ? fluid_homes + k + j : homes + at(k + j);
                    });
                }
                load(planes, positions);
                FOR_LANES(k) {
                    machine.put(
                        INPUT_POSITION, k,
                        E::metres_at(grid, frame, cell_planes.at<Home>(k), planes.position(k)));
                }
            }
            if (machine.reads(INPUT_VELOCITY, 3) || machine.reads(INPUT_FREE)) {
                load(planes, motions);
                FOR_LANES(k) {
                    machine.put(INPUT_VELOCITY, k, planes.vector(k));
                    machine.input(INPUT_FREE)[k] = planes.w[k];
                }
            }
            for (uint k = 0; k < batch_lanes; ++k)
                machine.input(INPUT_MASS)[k] = masses[k] = tags[at(k)].mass;
            for (uint k = 0; machine.reads(INPUT_OBJECT) && k < batch_lanes; ++k)
                machine.input(INPUT_OBJECT)[k] =
                    real(frame.sorted != 0 ? K::fluid_index(tags[at(k)]) : tags[at(k)].object);
            if (machine.reads(INPUT_OTHERS, 3)) {
                load(planes, forces);
                FOR_LANES(k) {
                    machine.put(INPUT_OTHERS, k,
                                K::plus_scaled(frame.gravity, planes.vector(k), 1 / masses[k]));
                }
            }
            machine.evaluate();
            const real *x = machine.result(0), *y = machine.result(1), *z = machine.result(2);
            const real* const paces = machine.result(3);
            FOR_LANES(k) stiffenings[k] = greater(paces[k], stiffenings[k]);
            Vec4* const sums = forces + first;
            _Pragma("GCC ivdep") for (std::size_t k = 0; k < count; ++k) {
                sums[k] = K::plus4(sums[k], K::vec4(K::scale({x[k], y[k], z[k]}, masses[k]), 0));
            }
        }
        report_pace(clock, stiffenings);
    }

    // One end of each of a batch of springs.
    struct Ends {
        Planes<Real> places, speeds{};
        HomePlanes cells;

        [[gnu::always_inline]] void load(const uint* points, bool moving, bool placed,
                                         const Position* positions, const Vec4* motions,
                                         const Home* homes) {
            for (uint k = 0; k < batch_lanes; k += 4) {
                const std::size_t four[] = {points[k], points[k + 1], points[k + 2], points[k + 3]};
                places.load(k, [&](uint j) { return positions + four[j]; });
                if (placed) cells.bits.load(k, [&](uint j) { return homes + four[j]; });
                if (moving) speeds.load(k, [&](uint j) { return motions + four[j]; });
            }
        }
        [[nodiscard, gnu::always_inline]] Home home(uint k) const { return cells.at<Home>(k); }
    };

    // The rows of one slice, a link of each at a time. The gaps in a slice count for nothing.
    static void pull_slice(const Interpreter<Real>& machine, real (&stiffenings)[batch_lanes],
                           uint begin, uint end, PULL_LINKS_PARAMETERS) {
        (void)routine, (void)code, (void)uniforms;  // The machine has them.
        const uint slice = begin - begin % batch_lanes;
        alignas(64) uint points[batch_lanes]{};
        alignas(64) real counts[batch_lanes]{};
        const uint longest = list_rows(rows, begin, end, points, counts);
        const bool moving = machine.reads(INPUT_VELOCITY, 3) || machine.reads(INPUT_RATE);
        const real time_step = clock->time_step;
        Ends own, others;
        own.load(points, moving, true, positions, motions, homes);
        Planes<Real> laws, axes, laps{}, sums{};
        for (uint column = 0; column < longest; ++column) {
            const uint first = slice_starts[slice / batch_lanes] + column * batch_lanes;
            LawLink* const link = links + first;
            alignas(64) uint ends[batch_lanes]{};
            alignas(64) real rests[batch_lanes]{};
            // One end of a spring is enough for its stiffening.
            int paced = scatter;
            for (std::size_t k = begin - slice; k < end - slice; ++k) {
                ends[k] = link[k].other;
                rests[k] = link[k].rest;
                paced |= int(ends[k] > points[k]);
            }
            others.load(ends, moving, frame.far != 0, positions, motions, homes);
            for (uint k = 0; (column == 0 || !frame.one_material) && k < batch_lanes; k += 4) {
                laws.load(k, [&](uint j) {
                    return materials + (frame.one_material ? 0 : kinds[first + k + j]);
                });
            }
            const auto wrapped = [&](uint k) {
                return K::offset_to(own.places.position(k), others.places.position(k));
            };
            if (frame.far) {
                FOR_LANES(k) laps.set(k, K::laps_in(grid, own.home(k), others.home(k), wrapped(k)));
            }
            FOR_LANES(k) {
                const auto spring =
                    E::stretching_of(frame, K::plus(wrapped(k), laps.vector(k)),
                                     K::minus(others.speeds.vector(k), own.speeds.vector(k)));
                axes.set(k, spring.axis);
                machine.input(INPUT_LENGTH)[k] = spring.length;
                machine.input(INPUT_REST_LENGTH)[k] = rests[k];
                machine.input(INPUT_RATE)[k] = spring.rate;
                machine.put(INPUT_STIFFNESS, k, laws.vector(k));
            }
            if (machine.reads(INPUT_POSITION, 6)) {
                FOR_LANES(k) {
                    const Vec3 a = E::metres_at(grid, frame, own.home(k), own.places.position(k));
                    const real half = machine.input(INPUT_LENGTH)[k] / 2;
                    const Vec3 speeds = K::plus(own.speeds.vector(k), others.speeds.vector(k));
                    machine.put(INPUT_POSITION, k, K::plus_scaled(a, axes.vector(k), half));
                    machine.put(INPUT_VELOCITY, k, K::scale(speeds, REAL(0.5)));
                }
            }
            machine.evaluate(paced != 0);

            alignas(64) static constexpr real zeros[batch_lanes]{};
            const real* const tensions = machine.result(0);
            const real* const paces = paced != 0 ? machine.result(1) : zeros;
            const real* const lengths = machine.input(INPUT_LENGTH);
            // Shares of 0 or 1 vectorise where flags would not.
            alignas(64) real intact[batch_lanes];
            int any_breaks = 0;
            FOR_LANES(k) {
                const real both =
                    saturate(counts[k] - real(column)) * own.places.w[k] * others.places.w[k];
                const real present = rests[k] >= 0 ? both : 0;
                intact[k] = E::still_holds(laws.w[k], rests[k], lengths[k]) ? present : 0;
                rests[k] = intact[k] < present ? -1 : 0;
                any_breaks |= int(rests[k]);
            }
            FOR_LANES(k) {
                const real tension = tensions[k], pace = paces[k];
                axes.w[k] = intact[k] > 0 ? tension : 0;
                stiffenings[k] = greater(pace * intact[k], stiffenings[k]);
                sums.w[k] = greater(lengths[k] * intact[k], sums.w[k]);
                sums.set(k, K::plus_scaled(sums.vector(k), axes.vector(k), axes.w[k]));
            }
            for (uint k = 0; any_breaks != 0 && time_step > 0 && k < batch_lanes; ++k) {
                if (rests[k] < 0) link[k].rest = -1;
            }
            for (uint k = 0; scatter && k < batch_lanes; ++k) {
                if (real(column) < counts[k])
                    K::deposit(sink, totals, forces, ends[k],
                               K::vec4(K::scale(axes.vector(k), -axes.w[k]), 0));
            }
        }
        for (uint row = begin; row < end; ++row) {
            const uint point = rows[row].point;
            const Vec4 sum = K::vec4(sums.vector(row - slice), 0);
            E::check_law_length(frame, clock, point, sums.w[row - slice]);
            if (scatter) {
                K::deposit(sink, totals, forces, point, sum);
            } else {
                const bool split = row < frame.split_rows;
                *(split ? partials + row : forces + point) =
                    split ? sum : K::plus4(forces[point], sum);
            }
        }
    }

    static void pull_links(Work work, PULL_LINKS_PARAMETERS) {
        const Interpreter<Real> machine(routine, code, uniforms, *clock);
        alignas(64) real stiffenings[batch_lanes]{};
        for (uint begin = work.begin, end = 0; begin < work.end; begin = end) {
            end = lesser(work.end, begin + batch_lanes - begin % batch_lanes);
            pull_slice(machine, stiffenings, begin, end, PULL_LINKS_ARGUMENTS);
        }
        report_pace(clock, stiffenings);
    }
};

}  // namespace SPRINGTIDE_TARGET

template <>
Table<CpuEntry> portable_cpu_kernels<Expressions, SPRINGTIDE_VECTOR_BITS>() {
    // NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define ENTRY(Signature, name)                                                             \
    CpuEntry {                                                                             \
#name, call < ExpressionSource < float> ::Signature, Interpreted < float> ::name>, \
            call < ExpressionSource < double> ::Signature, Interpreted < double> ::name>   \
    }
    // NOLINTEND(bugprone-macro-parentheses)
    static constexpr CpuEntry entries[] = {ENTRY(PushPoints, push_points),
                                           ENTRY(PullLinks, pull_links)};
    return {entries, std::extent_v<decltype(entries)>};
}

}  // namespace springtide::kernels
