// The OpenCL kernels of the passes. Each gathers its arguments into a PassData, and runs a
// traversal.

// clang-format off
#define VALUE_PARAMETER(Type, name) , Type name
#define INPUT_PARAMETER(Type, name) , GLOBAL const Type* name
#define OUTPUT_PARAMETER(Type, name) , GLOBAL Type* name
#define INITIALISER(Type, name) name,

// engine/compute/opencl/row_source.cpp defines BEGIN_IN_ROWS for the kernels of a batch.
#ifdef BEGIN_IN_ROWS
#define BEGIN_PASS(name)                                                                           \
    BEGIN_IN_ROWS(name)                                                                            \
    VALUE_FROM_ROW(Work, work) SPH_ARGUMENTS(VALUE_FROM_ROW, BUFFER_FROM_ROW, BUFFER_FROM_ROW)
#else
#define BEGIN_PASS(name)                                                                           \
    void name(Work work SPH_ARGUMENTS(VALUE_PARAMETER, INPUT_PARAMETER, OUTPUT_PARAMETER)) {
#endif

#define PASS_DATA(name) const PassData name = {SPH_ARGUMENTS(INITIALISER, INITIALISER, INITIALISER)}

#define PLAIN_KERNEL(name, traversal)                                                              \
    KERNEL BEGIN_PASS(name)                                                                        \
        PASS_DATA(data);                                                                           \
        traversal(work, &data);                                                                    \
    }

#ifdef WITH_TILES
#define TILED_KERNEL(name, traversal, chunks)                                                      \
    TILE_KERNEL BEGIN_PASS(name)                                                                   \
        TILE_MEMORY(memory, chunks);                                                               \
        PASS_DATA(data);                                                                           \
        traversal(work, &data, memory);                                                            \
    }
PLAIN_KERNEL(sph_list_near, list_near)
PLAIN_KERNEL(sph_list_wet, list_wet)
#else
#define TILED_KERNEL(name, traversal, chunks)
#endif

#define GATHERED_KERNELS(name, Name) PLAIN_KERNEL(sph_##name, name##_gather)
#define ACROSS_KERNELS(name, Name)                                                                 \
    GATHERED_KERNELS(name, Name) TILED_KERNEL(sph_##name##_tiled, name##_tiled, name##_tile_chunks)
#define REACTING_KERNELS(name, Name)                                                               \
    ACROSS_KERNELS(name, Name) PLAIN_KERNEL(sph_##name##_scatter, name##_scatter)
#define FLUID_KERNELS(name, Name, first)                                                           \
    REACTING_KERNELS(name, Name) PLAIN_KERNEL(sph_##name##_join, name##_join)
SPH_PASSES(FLUID_KERNELS, ACROSS_KERNELS, ACROSS_KERNELS, REACTING_KERNELS, GATHERED_KERNELS)
// clang-format on
