// The formats behind graph_file.hpp. They give the edges as listed, repeats and self-loops too.
#pragma once

#include "engine/io/graph/graph_file.hpp"

namespace springtide {

Graph parse_edge_list(std::string_view text, const std::string& file);

// `banner` is the %%MatrixMarket line in lower case, or empty if the file has none.
Graph parse_matrix_market(std::string_view text, const std::string& banner,
                          const std::string& file);

}  // namespace springtide
