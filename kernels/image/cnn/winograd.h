// Winograd's F(4, 3) at the points 0, ±1, ±2 and infinity: four outputs of a three-tap filter from
// six products instead of twelve (Lavin and Gray, 2016). The host transforms the weights.

FOR_ANY_LANES KERNEL_FUNCTION void to_six_points(const Lanes* values, Lanes* points) {
    const Lanes even_at_one = values[4] - 4.0f * values[2];
    const Lanes odd_at_one = values[3] - 4.0f * values[1];
    const Lanes even_at_two = values[4] - values[2];
    const Lanes odd_at_two = values[3] - values[1];
    points[0] = even_at_two + 4.0f * (values[0] - values[2]);
    points[1] = even_at_one + odd_at_one;
    points[2] = even_at_one - odd_at_one;
    points[3] = even_at_two + 2.0f * odd_at_two;
    points[4] = even_at_two - 2.0f * odd_at_two;
    points[5] = values[5] - values[3] - 4.0f * odd_at_two;
}

FOR_ANY_LANES KERNEL_FUNCTION void from_six_points(const Lanes* points, Lanes* values) {
    const Lanes even_at_one = points[1] + points[2];
    const Lanes odd_at_one = points[1] - points[2];
    const Lanes even_at_two = points[3] + points[4];
    const Lanes odd_at_two = points[3] - points[4];
    values[0] = points[0] + even_at_one + even_at_two;
    values[1] = odd_at_one + 2.0f * odd_at_two;
    values[2] = even_at_one + 4.0f * even_at_two;
    values[3] = odd_at_one + 8.0f * odd_at_two + points[5];
}
