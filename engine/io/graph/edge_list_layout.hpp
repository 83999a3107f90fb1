// Works out from its first rows how an edge list is laid out.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace springtide {

struct EdgeColumns {
    std::size_t first_line = 1;       // of the edges; above it are a header and any titles
    std::vector<std::string> header;  // empty if there is none
    std::size_t source = 0;
    std::size_t target = 1;
    std::optional<std::size_t> weight = 2;
};

struct EdgeListLayout {
    char delimiter = ' ';
    bool spaced_names = false;  // whether a name with no quotes may hold a space
    EdgeColumns columns;
};

EdgeListLayout survey_edge_list(std::string_view text);

// Whether a row is Excel's "sep=;" or a Markdown fence.
bool is_wrapping(std::string_view first_field);

}  // namespace springtide
