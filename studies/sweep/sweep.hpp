// The variants that --sweep asks for.
#pragma once

#include <string>
#include <vector>

namespace springtide {

class SweepPlan {
  public:
    static constexpr std::size_t most_variants = 100'000;

    // Each is KEY=A,B,C or KEY=FROM:TO:COUNT, which may end in :log. Throws InputError.
    explicit SweepPlan(const std::vector<std::string>& axes);

    // Every combination, in which the last key changes fastest.
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] const std::vector<std::string>& keys() const { return keys_; }
    [[nodiscard]] std::vector<std::string> values_of(std::size_t variant) const;
    // As --set takes them.
    [[nodiscard]] std::vector<std::string> overrides_of(std::size_t variant) const;

  private:
    std::vector<std::string> keys_;
    std::vector<std::vector<std::string>> values_;  // of each key
    std::size_t size_ = 1;
};

}  // namespace springtide
