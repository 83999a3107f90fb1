// A row for each edge: two nodes, and perhaps a weight.
#include <fmt/ranges.h>
#include <utf8proc.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "engine/base/errors.hpp"
#include "engine/io/graph/edge_list_layout.hpp"
#include "engine/io/graph/graph_formats.hpp"
#include "engine/io/text/fields.hpp"

namespace springtide {
namespace {

// An accented letter may be stored as one character or as two. This gives the first form (NFC), or
// nothing for a name in ASCII.
std::string composed_if_needed(std::string_view name) {
    if (std::ranges::all_of(name, [](unsigned char byte) { return byte < 0x80; })) return {};
    utf8proc_uint8_t* bytes = nullptr;
    const utf8proc_ssize_t size = utf8proc_map(
        reinterpret_cast<const utf8proc_uint8_t*>(name.data()), utf8proc_ssize_t(name.size()),
        &bytes, utf8proc_option_t(UTF8PROC_STABLE | UTF8PROC_COMPOSE));
    const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(bytes, std::free);
    return size > 0 ? std::string(bytes, bytes + size) : std::string();
}

// Numbers the names in order of first appearance. Open addressing spares the allocation for each
// name that std::unordered_map would make.
class NameIndex {
  public:
    std::uint32_t number_of(std::string_view name) {
        const std::string composed = composed_if_needed(name);
        if (!composed.empty()) name = composed;
        if (2 * names.size() >= slots_.size()) grow();
        std::uint32_t& slot = slot_of(name);
        if (slot == 0) {
            names.emplace_back(name);
            slot = std::uint32_t(names.size());
        }
        return slot - 1;
    }

    bool has(std::string_view name) { return slot_of(name) != 0; }

    std::vector<std::string> names;

  private:
    std::uint32_t& slot_of(std::string_view name) {
        for (std::size_t at = std::hash<std::string_view>{}(name);; ++at) {
            std::uint32_t& slot = slots_[at & (slots_.size() - 1)];
            if (slot == 0 || names[slot - 1] == name) return slot;
        }
    }

    void grow() {
        slots_.assign(4 * slots_.size(), 0);
        for (std::uint32_t k = 0; k < names.size(); ++k) slot_of(names[k]) = k + 1;
    }

    std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(256);  // 1 + a number, or 0
};

class EdgeListReader {
  public:
    EdgeListReader(std::string_view text, const std::string& file, EdgeListLayout table)
        : table_(std::move(table)), rows_(text, table_.delimiter, file) {
        // Under a header, a name may be a hashtag or a colour.
        rows_.is_marked_row = [this](const RowReader& row) {
            const std::string& first = row.fields()[0];
            return table_.delimiter != ' ' && row.fields().size() == table_.columns.header.size() &&
                   row.fields().size() > 1 && first.size() > 1 && first[1] != ' ';
        };
        while (rows_.next()) {
            // Files that were joined end to end repeat the header.
            if (rows_.line() < table_.columns.first_line ||
                rows_.fields() == table_.columns.header || is_wrapping(rows_.fields()[0]))
                continue;
            split_row();
            take_row();
        }
    }

    // Whether what looked like a header names a node, and so was an edge.
    bool header_is_edge() {
        const EdgeColumns& columns = table_.columns;
        return !columns.header.empty() && (index_.has(columns.header[columns.source]) ||
                                           index_.has(columns.header[columns.target]));
    }

    Graph finish(const std::string& file) {
        if (graph_.edges.empty())
            throw InputError(lone_nodes_ > 0 ? first_lone_ : file,
                             "there are no edges. Each line needs two nodes, with spaces, a tab, a "
                             "comma or a semicolon between them.");
        if (graph_.weighted) commas_.check(table_.delimiter);
        const EdgeColumns& columns = table_.columns;
        if (!columns.header.empty()) {
            graph_.notes.push_back(fmt::format(
                "{}:{}: this is taken as a header; edges join \"{:.40}\" and \"{:.40}\".", file,
                columns.first_line - 1, columns.header[columns.source],
                columns.header[columns.target]));
        } else if (columns.first_line > 1) {
            graph_.notes.push_back(
                fmt::format("{}:{}: this is taken as a title.", file, columns.first_line - 1));
        }
        if (lone_nodes_ > 0) {
            graph_.notes.push_back(fmt::format(
                "{}: this line has one name, so it adds a node and no edge{}.", first_lone_,
                lone_nodes_ > 1 ? fmt::format(", as do {} more", lone_nodes_ - 1) : ""));
        }
        if (!graph_.weighted) {
            for (Edge& edge : graph_.edges) edge.weight = 1;
        }
        graph_.names = std::move(index_.names);
        return std::move(graph_);
    }

  private:
    void note_once(bool& told, std::string_view note) {
        if (!std::exchange(told, true))
            graph_.notes.push_back(fmt::format("{}: {}", rows_.place(), note));
    }

    // Rows that were typed by hand may each have a delimiter of their own, and a comment.
    void split_row() {
        fields_.assign(rows_.fields().begin(), rows_.fields().end());
        if (fields_.size() == 1 && !table_.spaced_names) {
            std::string_view rest = fields_[0];
            for (fields_.clear(); !rest.empty();) {
                const std::size_t end = std::min(rest.find_first_of(" \t,;"), rest.size());
                if (end > 0) fields_.push_back(rest.substr(0, end));
                rest.remove_prefix(std::min(end + 1, rest.size()));
            }
            if (fields_.size() > 1)
                note_once(told_of_delimiter_,
                          "this line has another delimiter than most, and is read as an edge. If "
                          "it is a title, start it with #.");
        } else if (table_.delimiter == ' ') {
            if (fields_[0].ends_with(',')) fields_[0].remove_suffix(1);
            if (fields_.size() > 2 && fields_[1] == ",") fields_.erase(fields_.begin() + 1);
            if (fields_.size() > 2 && fields_[1].ends_with(',')) fields_[1].remove_suffix(1);
        }
        for (std::size_t column = 1; column < fields_.size(); ++column) {
            std::string_view& field = fields_[column];
            // A name may start with # or hold one, but not after a number or beyond the names.
            const std::size_t hash = field.find('#');
            if (hash == std::string_view::npos) continue;
            const std::string_view before = trimmed(field.substr(0, hash));
            const bool beyond = column > std::max(table_.columns.source, table_.columns.target);
            if (field == "#" || (hash == 0 && beyond && table_.columns.header.empty())) {
                fields_.resize(column);
            } else if (before.size() < hash && parse_number(before)) {
                field = before;
                fields_.resize(column + 1);
            }
        }
    }

    [[nodiscard]] std::string_view field(std::size_t column) const {
        return column < fields_.size() ? fields_[column] : std::string_view();
    }

    void take_row() {
        const std::string_view source = field(table_.columns.source);
        const std::string_view target = field(table_.columns.target);
        const bool units = source.empty() && index_.names.empty() && !table_.columns.header.empty();
        if (target.empty() && fields_.size() > 2 && (units || is_total_label(source))) {
            graph_.notes.push_back(fmt::format("{}: this is taken as {}.", rows_.place(),
                                               units ? "a row of units" : "a total"));
            return;
        }
        if (source.empty()) throw InputError(rows_.place(), "the edge's first node is missing.");
        if (target.empty() &&
            fields_.size() > std::max(table_.columns.source, table_.columns.target))
            throw InputError(rows_.place(), "the edge's second node is missing.");
        if (table_.columns.header.empty() && fields_.size() > table_.columns.target + 2 &&
            !fields_.back().ends_with('}'))
            note_once(told_of_columns_,
                      "a line is one edge; what follows its two nodes and its weight is ignored.");
        const std::uint32_t first = index_.number_of(source);
        if (!target.empty()) {
            graph_.edges.push_back({first, index_.number_of(target), weight()});
        } else if (lone_nodes_++ == 0) {
            first_lone_ = rows_.place();
        }
    }

    float weight() {
        if (!table_.columns.weight) return 1;
        std::string_view text = field(*table_.columns.weight);
        if (text.starts_with('{')) {
            // NetworkX writes a dictionary.
            const auto key = std::ranges::find_if(
                fields_, [](std::string_view one) { return one.ends_with("'weight':"); });
            text = field(std::size_t(key - fields_.begin()) + 1);
            text = text.substr(0, text.find_first_of(",}"));
        }
        if (text.empty()) return 1;
        commas_.see(text, rows_);
        const double weight = parse_number(text, table_.delimiter != ',').value_or(0);
        graph_.weighted = weight > 0 && weight < 1e30;
        if (graph_.weighted) return float(std::max(weight, 1e-30));
        graph_.notes.push_back(
            fmt::format("{}: \"{:.40}\" is not a weight above 0, so all edges pull alike.",
                        rows_.place(), text));
        table_.columns.weight.reset();
        return 1;
    }

    EdgeListLayout table_;
    RowReader rows_;
    std::vector<std::string_view> fields_;
    NameIndex index_;
    CommaUse commas_;
    Graph graph_;
    bool told_of_delimiter_ = false;
    bool told_of_columns_ = false;
    std::size_t lone_nodes_ = 0;
    std::string first_lone_;  // its place
};

}  // namespace

Graph parse_edge_list(std::string_view text, const std::string& file) {
    EdgeListLayout table = survey_edge_list(text);
    EdgeListReader reader(text, file, table);
    if (!reader.header_is_edge()) return reader.finish(file);
    table.columns = {};
    return EdgeListReader(text, file, table).finish(file);
}

}  // namespace springtide
