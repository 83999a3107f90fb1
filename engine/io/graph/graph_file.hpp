// Reads a graph from an edge list or a Matrix Market file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace springtide {

struct Edge {
    std::uint32_t a, b;
    float weight = 1;  // above 0
};

// Undirected. Each edge is listed once, with a < b.
struct Graph {
    std::vector<std::string> names;  // in order of first appearance
    std::vector<Edge> edges;
    bool weighted = false;
    std::size_t duplicates = 0;      // edges that the file repeated, in either direction
    std::size_t self_loops = 0;      // which are left out
    std::vector<std::string> notes;  // on what was skipped or guessed
};

// These throw InputError, with the file and line. The content tells the format.
Graph read_graph(const std::filesystem::path& path);
Graph parse_graph(std::string_view text, const std::string& file);

}  // namespace springtide
