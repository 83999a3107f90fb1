#include <gmock/gmock.h>

// Exits with 77 if every test was skipped, so that CTest does not count that as a pass.
int main(int count, char** words) {
    testing::InitGoogleMock(&count, words);
    if (RUN_ALL_TESTS() != 0) return 1;
    const testing::UnitTest& tests = *testing::UnitTest::GetInstance();
    if (tests.successful_test_count() > 0) return 0;
    return tests.skipped_test_count() > 0 ? 77 : 1;
}
