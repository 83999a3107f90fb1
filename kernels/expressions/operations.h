// What each operation of an expression gives, in the order of expression::Operation. MATHS names a
// function of the back end's library. Neither min nor max hides what is not a number.

// clang-format off
#define EXPRESSION_OPERATIONS(X) \
    X(negate, -a) \
    X(abs, magnitude(a)) \
    X(floor, round_down(a)) \
    X(sqrt, square_root(a)) \
    X(exp, MATHS(exp)(a)) \
    X(log, MATHS(log)(a)) \
    X(sin, MATHS(sin)(a)) \
    X(cos, MATHS(cos)(a)) \
    X(tan, MATHS(tan)(a)) \
    X(asin, MATHS(asin)(a)) \
    X(acos, MATHS(acos)(a)) \
    X(atan, MATHS(atan)(a)) \
    X(sinh, MATHS(sinh)(a)) \
    X(cosh, MATHS(cosh)(a)) \
    X(tanh, MATHS(tanh)(a)) \
    X(add, a + b) \
    X(subtract, a - b) \
    X(multiply, a * b) \
    X(divide, a / b) \
    X(power, MATHS(pow)(a, b)) \
    X(atan2, MATHS(atan2)(a, b)) \
    X(min, (a < b) | (a != a) ? a : b) \
    X(max, (a > b) | (a != a) ? a : b) \
    X(less, a < b ? REAL(1) : REAL(0)) \
    X(less_equal, a <= b ? REAL(1) : REAL(0)) \
    X(equal, a == b ? REAL(1) : REAL(0)) \
    X(both, (a != 0) & (b != 0) ? REAL(1) : REAL(0)) \
    X(either, (a != 0) | (b != 0) ? REAL(1) : REAL(0)) \
    X(choose, a != 0 ? b : c)
// clang-format on

// For the CPU, which interprets. Its registers hold the inputs, then the uniform values, and then
// whatever the instructions make.
typedef struct {
    uint operation;
    uint target;
    uint a, b, c;
} Instruction;

typedef struct {
    uint uniforms;
    uint registers;
    uint timed;  // The first instructions depend on time alone, and run once for many particles.
    uint instructions;
    uint results[4];
    uint inputs_used;  // a bit for each
    uint before_pace;  // The instructions after these give the stiffening alone.
} Routine;
