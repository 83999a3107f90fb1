#include "engine/io/file/parity.hpp"

#include <isa-l/erasure_code.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <optional>

#include "engine/base/quotient.hpp"

namespace springtide {
namespace {

// A block is then over 1% of the file, so such a run lies within two, which two of parity restore.
constexpr int data_blocks = 90;
constexpr int all_blocks = data_blocks + 2;
// ISA-L counts bytes in an int, and a piece of this size stays in the cache.
constexpr std::size_t piece_bytes = 1U << 18U;
constexpr std::array<char, 8> parity_mark{'S', 'T', 'P', 'A', 'R', 'I', 'T', 'Y'};

struct ParityNote {
    std::array<char, 8> mark;
    std::uint64_t block_bytes;
    std::uint32_t data_checksum;
    std::uint32_t own_checksum;  // of the fields above

    [[nodiscard]] std::uint32_t sum() const {
        return checksum(bytes_of(this, 1).substr(0, sizeof(ParityNote) - sizeof own_checksum));
    }
};

using TwoBlocks = std::array<std::string, 2>;
using Coefficients = std::array<unsigned char, 2>;

// What a block is multiplied by in the two sums, which are zero over the data and the parity.
Coefficients coefficients_of(int block) {
    std::array<unsigned char, std::size_t{all_blocks} * data_blocks> matrix{};
    gf_gen_cauchy1_matrix(matrix.data(), all_blocks, data_blocks);
    if (block >= data_blocks) return {block == data_blocks, block != data_blocks};
    return {matrix[data_blocks * data_blocks + block],
            matrix[(data_blocks + 1) * data_blocks + block]};
}

// Adds multiples of some bytes to two blocks, from `at` on, in the field of 256 elements.
void add_multiples(TwoBlocks& sums, std::size_t at, Coefficients by, std::string_view bytes) {
    std::array<unsigned char, 64> tables{};
    ec_init_tables(1, 2, by.data(), tables.data());
    const auto raw = [](const char* text) {
        return reinterpret_cast<unsigned char*>(const_cast<char*>(text));
    };
    for (std::size_t done = 0; done < bytes.size(); done += piece_bytes) {
        std::array targets{raw(&sums[0][at + done]), raw(&sums[1][at + done])};
        ec_encode_data_update(int(std::min(piece_bytes, bytes.size() - done)), 1, 2, 0,
                              tables.data(), raw(&bytes[done]), targets.data());
    }
}

struct BlockSums {
    // Of the first `count` blocks, from byte `first` of each up to byte `end`.
    BlockSums(const PlainFile& file, std::size_t block_bytes, int count, std::size_t first,
              std::size_t end)
        : checksums(count) {
        sums.fill(std::string(end - first, '\0'));
        for (int block = 0; block < count; ++block) {
            const Coefficients by = coefficients_of(block);
            for (std::size_t at = 0; at < end - first; at += piece_bytes) {
                const std::string piece = file.read(block * block_bytes + first + at,
                                                    std::min(piece_bytes, end - first - at));
                add_multiples(sums, at, by, piece);
                checksums[block] = checksum(piece, checksums[block]);
            }
        }
    }

    TwoBlocks sums;
    std::vector<std::uint32_t> checksums;
};

std::uint32_t checksum_of_data(const std::vector<std::uint32_t>& of_blocks,
                               std::size_t block_bytes) {
    uLong sum = of_blocks[0];
    for (int block = 1; block < data_blocks; ++block)
        sum = crc32_combine(sum, of_blocks[block], z_off_t(block_bytes));
    return std::uint32_t(sum);
}

std::optional<ParityNote> note_in(const PlainFile& file) {
    if (file.size() <= sizeof(ParityNote)) return std::nullopt;
    const std::uint64_t address = file.size() - sizeof(ParityNote);
    const auto note = file.read_value<ParityNote>(address);
    if (note.mark != parity_mark || note.own_checksum != note.sum() || address % all_blocks != 0 ||
        address / all_blocks != note.block_bytes)
        return std::nullopt;
    return note;
}

}  // namespace

void append_parity(const PlainFile& file, const Ranks& ranks) {
    const std::size_t block_bytes = rounded_up_quotient(ranks.most(file.size()), data_blocks);
    // A machine may go by the size that it last saw, so every rank sets it.
    file.resize(data_blocks * block_bytes);
    const auto [first, end] = ranks.share_of(block_bytes);
    BlockSums data(file, block_bytes, data_blocks, first, end);
    for (std::uint32_t& sum : data.checksums) sum = joined_checksum(ranks, sum, end - first);
    ParityNote note{parity_mark, block_bytes, checksum_of_data(data.checksums, block_bytes), 0};
    note.own_checksum = note.sum();
    if (ranks.rank() + 1 == ranks.count()) data.sums[1] += bytes_of(&note, 1);
    for (const int k : {0, 1}) file.write((data_blocks + k) * block_bytes + first, data.sums[k]);
}

std::uint32_t joined_checksum(const Ranks& ranks, std::uint32_t own, std::uint64_t bytes,
                              std::uint32_t before) {
    uLong sum = before;
    for (const auto& [part, size] : ranks.gather(std::array<std::uint64_t, 2>{own, bytes}))
        sum = crc32_combine(sum, part, z_off_t(size));
    return std::uint32_t(sum);
}

bool has_parity(const PlainFile& file) { return note_in(file).has_value(); }

// Nothing says where the damage is. So each two blocks that lie together are restored in turn,
// until the data has its checksum. The last two come first, as they alone leave the data as it is.
std::vector<MendedBytes> corrections_by_parity(const PlainFile& file) {
    const std::optional<ParityNote> note = note_in(file);
    if (!note) return {};
    const std::size_t size = note->block_bytes;
    const BlockSums found(file, size, all_blocks, 0, size);
    for (int first = all_blocks - 2; first >= 0; --first) {
        const Coefficients a = coefficients_of(first);
        const Coefficients b = coefficients_of(first + 1);
        std::array<unsigned char, 4> matrix{a[0], b[0], a[1], b[1]};
        std::array<unsigned char, 4> inverse{};
        gf_invert_matrix(matrix.data(), inverse.data(), 2);
        const TwoBlocks stored{file.read(first * size, size), file.read((first + 1) * size, size)};
        TwoBlocks restored = stored;
        for (const int row : {0, 1})
            add_multiples(restored, 0, {inverse[row], inverse[2 + row]}, found.sums[row]);
        std::vector<std::uint32_t> checksums = found.checksums;
        for (const int k : {0, 1}) checksums[first + k] = checksum(restored[k]);
        if (checksum_of_data(checksums, size) != note->data_checksum) continue;

        std::vector<MendedBytes> corrections;
        for (const int k : {0, 1}) {
            std::size_t wrong = 0;
            for (std::size_t at = 0; at < size; ++at)
                wrong += std::size_t(restored[k][at] != stored[k][at]);
            if (wrong > 0)
                corrections.push_back({(first + k) * size, std::move(restored[k]), wrong});
        }
        return corrections;
    }
    return {};
}

}  // namespace springtide
