// The plainest work for memory and for arithmetic, against which the passes are measured.

KERNEL void copy_words(Work work, GLOBAL const void* from, GLOBAL void* to) {
    FOR_EACH(item) {
        const FourWords words = ((GLOBAL const FourWords*)from)[item];
        ((GLOBAL FourWords*)to)[item] = words;
    }
}

// An item does PEAK_CHAINS × PEAK_STEPS multiply-adds, on its own word of the buffer.
KERNEL void multiply_and_add(Work work, GLOBAL float* values, float factor, float addend) {
    FOR_EACH(item) {
        float chains[PEAK_CHAINS];
        UNROLLED for (int k = 0; k < PEAK_CHAINS; ++k) chains[k] = values[item] + (float)k;
        for (int step = 0; step < PEAK_STEPS; step += 16) {
            UNROLLED for (int turn = 0; turn < 16; ++turn) {
                UNROLLED for (int k = 0; k < PEAK_CHAINS; ++k) chains[k] =
                    chains[k] * factor + addend;
            }
        }
        float sum = 0;
        UNROLLED for (int k = 0; k < PEAK_CHAINS; ++k) sum += chains[k];
        values[item] = sum;
    }
}
