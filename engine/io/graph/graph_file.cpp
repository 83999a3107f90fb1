#include "engine/io/graph/graph_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "engine/base/errors.hpp"
#include "engine/io/graph/graph_formats.hpp"
#include "engine/io/text/suggest.hpp"
#include "engine/io/text/text_file.hpp"

namespace springtide {
namespace {

// Nodes and links are counted in 32 bits.
constexpr std::size_t most_graph_bytes = 2'000'000'000;

// These would read as edge lists of nonsense.
void refuse_other_formats(const std::string& opening, const std::string& extension,
                          const std::string& file) {
    constexpr std::array extensions{".dot",  ".gv",  ".gml", ".graphml", ".gexf",
                                    ".json", ".xml", ".svg", ".adjlist", ".toml"};
    constexpr std::array openings{
        "<?xml",     "<graphml", "<gexf",          "{\"",          "[{",      "[[",
        "*vertices", "digraph ", "strict digraph", "strict graph", "p edge ", "p sp "};
    const bool block =
        opening == "{" || opening == "[" || opening == "graph" ||
        (opening.starts_with("graph ") && opening.find_first_of("{[") != std::string::npos);
    if (block || std::ranges::find(extensions, extension) != extensions.end() ||
        std::ranges::any_of(openings,
                            [&](const char* start) { return opening.starts_with(start); })) {
        throw InputError(file,
                         "this format is not supported. Give an edge list, with two nodes on each "
                         "line, or a Matrix Market file.");
    }
}

// Drops self-loops and repeats, and groups the edges by their first end.
void simplify(Graph& graph) {
    graph.self_loops =
        std::erase_if(graph.edges, [](const Edge& edge) { return edge.a == edge.b; });
    std::vector<std::uint32_t> places(graph.names.size() + 1);
    for (Edge& edge : graph.edges) {
        if (edge.b < edge.a) std::swap(edge.a, edge.b);
        ++places[edge.a + 1];
    }
    std::inclusive_scan(places.begin(), places.end(), places.begin());
    std::vector<Edge> grouped(graph.edges.size());
    for (const Edge& edge : graph.edges) grouped[places[edge.a]++] = edge;

    graph.edges.clear();
    std::vector<std::uint32_t> latest(graph.names.size());  // 1 + the last edge kept to each node
    for (const Edge& edge : grouped) {
        if (latest[edge.b] > 0 && graph.edges[latest[edge.b] - 1].a == edge.a) {
            // A sum would make an edge that is listed both ways twice as strong.
            float& weight = graph.edges[latest[edge.b] - 1].weight;
            weight = std::max(weight, edge.weight);
            continue;
        }
        graph.edges.push_back(edge);
        latest[edge.b] = std::uint32_t(graph.edges.size());
    }
    graph.duplicates = grouped.size() - graph.edges.size();
}

}  // namespace

Graph parse_graph(std::string_view text, const std::string& file) {
    const std::string_view start =
        text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()), 200);
    const std::string opening = in_lower_case(start.substr(0, start.find_first_of("\r\n")));
    const std::string extension = in_lower_case(std::filesystem::path(file).extension().string());
    refuse_other_formats(opening, extension, file);
    // Some collections write the banner with one percent sign.
    const bool banner =
        opening.starts_with("%%matrixmarket") || opening.starts_with("%matrixmarket");
    Graph graph = banner || extension == ".mtx"
                      ? parse_matrix_market(text, banner ? opening : "", file)
                      : parse_edge_list(text, file);
    simplify(graph);
    return graph;
}

Graph read_graph(const std::filesystem::path& path) {
    const std::string extension = in_lower_case(path.extension().string());
    for (const char* packed : {".gz", ".bz2", ".xz", ".zst", ".zip"}) {
        if (extension == packed)
            throw InputError(path.string(), "it is compressed. Unpack it first.");
    }
    return parse_graph(read_text_file(path, most_graph_bytes), path.string());
}

}  // namespace springtide
