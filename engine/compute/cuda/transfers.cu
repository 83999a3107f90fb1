#include <cub/block/block_load.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>

#include "engine/compute/batch/transfer.hpp"
#include "engine/compute/cuda/transfers.hpp"
#include "kernels/backends/cuda/dialect.cuh"

namespace springtide {
namespace {

constexpr int mover_block = 128;
constexpr int scanner_block = 512;
constexpr int scanned_by_a_thread = 8;

__device__ Transfer transfer_of(const char* inbox, std::uint64_t first) {
    return reinterpret_cast<const Transfer*>(inbox + first)[blockIdx.y];
}

// With nothing to copy from, it clears.
template <class Word>
__device__ void move_words(char* to, const char* from, std::uint64_t begin, std::uint64_t end) {
    for (std::uint64_t k = begin + blockIdx.x * blockDim.x + threadIdx.x; k < end;
         k += gridDim.x * blockDim.x) {
        reinterpret_cast<Word*>(to)[k] = from ? reinterpret_cast<const Word*>(from)[k] : Word{};
    }
}

__global__ void move_in_rows(const char* inbox, std::uint64_t first, std::uint32_t /*stride*/,
                             char* arena, char* outbox) {
    const Transfer transfer = transfer_of(inbox, first);
    char* const to =
        transfer.kind == Transfer::download ? outbox + transfer.staged : arena + transfer.place;
    const char* from = transfer.kind == Transfer::download ? arena + transfer.place : nullptr;
    if (transfer.kind == Transfer::upload) from = inbox + transfer.staged;
    const std::uint64_t words = transfer.place % 16 == 0 ? transfer.bytes / 16 : 0;
    move_words<uint4>(to, from, 0, words);
    move_words<char>(to, from, 16 * words, transfer.bytes);
}

__global__ void clear_bytes(char* memory, std::uint32_t bytes) {
    kernels::wait_for_earlier_kernels();
    move_words<uint4>(memory, nullptr, 0, bytes / 16);
    move_words<char>(memory, nullptr, bytes / 16 * 16, bytes);
}

__global__ void __launch_bounds__(scanner_block)
    scan_in_rows(const char* inbox, std::uint64_t first, std::uint32_t /*stride*/, char* arena) {
    using Load = cub::BlockLoad<unsigned, scanner_block, scanned_by_a_thread,
                                cub::BLOCK_LOAD_WARP_TRANSPOSE>;
    using Store = cub::BlockStore<unsigned, scanner_block, scanned_by_a_thread,
                                  cub::BLOCK_STORE_WARP_TRANSPOSE>;
    using Scan = cub::BlockScan<unsigned, scanner_block>;
    __shared__ union {
        Load::TempStorage load;
        Scan::TempStorage scan;
        Store::TempStorage store;
    } shared;

    const Transfer transfer = transfer_of(inbox, first);
    auto* const values = reinterpret_cast<unsigned*>(arena + transfer.place);
    const int count = int(transfer.bytes / sizeof(unsigned));
    unsigned before = 0;
    for (int start = 0; start < count; start += scanner_block * scanned_by_a_thread) {
        unsigned mine[scanned_by_a_thread];
        unsigned total = 0;
        Load(shared.load).Load(values + start, mine, count - start, 0U);
        __syncthreads();
        Scan(shared.scan).ExclusiveSum(mine, mine, total);
        for (unsigned& value : mine) value += before;
        before += total;
        __syncthreads();
        Store(shared.store).Store(values + start, mine, count - start);
        __syncthreads();
    }
}

}  // namespace

kernels::CudaEntry cuda_mover() {
    return {"move_in_rows", reinterpret_cast<const void*>(move_in_rows), nullptr, mover_block};
}

kernels::CudaEntry cuda_clearer() {
    kernels::CudaEntry entry{"clear_bytes", reinterpret_cast<const void*>(clear_bytes), nullptr,
                             mover_block};
    entry.waits = true;
    return entry;
}

kernels::CudaEntry cuda_scanner() {
    return {"scan_in_rows", reinterpret_cast<const void*>(scan_in_rows), nullptr, scanner_block};
}

}  // namespace springtide
