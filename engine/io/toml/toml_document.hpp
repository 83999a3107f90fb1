#pragma once

#include <toml++/toml.h>

#include <string>
#include <vector>

namespace springtide {

// `name` stands for the file in messages. Each override is as given to --set. Throws InputError.
toml::table parse_toml(const std::string& text, const std::string& name,
                       const std::vector<std::string>& overrides);

}  // namespace springtide
