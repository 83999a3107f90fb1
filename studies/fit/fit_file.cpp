#include "studies/fit/fit_file.hpp"

#include <fmt/format.h>

#include "engine/base/errors.hpp"
#include "engine/io/text/text_file.hpp"
#include "engine/io/toml/expression_text.hpp"
#include "engine/io/toml/toml_document.hpp"

namespace springtide::fitting {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t longest_document = 16'000'000;  // bytes
constexpr std::size_t most_parameters = 100;

std::vector<const toml::node*> texts_in(const TomlSection& table, std::string_view key) {
    if (!table.has(key)) return {};
    const toml::node& node = table.node(key);
    if (node.is_string()) return {&node};
    const toml::array* list = node.as_array();
    if (list == nullptr || !(list->empty() || list->is_homogeneous(toml::node_type::string)))
        table.refuse(key, "needs a list of texts in quotes.");
    std::vector<const toml::node*> texts;
    for (const toml::node& entry : *list) texts.push_back(&entry);
    return texts;
}

struct Document {
    std::string text;
    toml::table root;
};

Formula formula_of(const toml::node& node, const std::shared_ptr<const Document>& document,
                   const char* title) {
    return {place_of(node.source()), node.as_string()->get(),
            [&node, document, title](std::span<const expression::Variable> variables) {
                return read_expression(node, document->text, variables, title);
            }};
}

std::optional<std::size_t> whole_number(const TomlSection& table, std::string_view key,
                                        Range range) {
    if (!table.has(key)) return std::nullopt;
    const double value = table.number(key, range);
    if (value != std::floor(value)) table.refuse(key, "needs a whole number.");
    return std::size_t(value);
}

bool can_name_a_parameter(std::string_view name) {
    return expression::is_plain_name(name) && !expression::is_reserved(name) && name != "misfit";
}

Parameter read_parameter(const TomlSection& all, std::string_view name, const FitDefinition& fit,
                         const toml::table& scene) {
    if (!can_name_a_parameter(name)) {
        all.refuse(name,
                   "cannot be a parameter's name. Use letters, digits and _, and no word of "
                   "expressions; a value of the scene goes in its \"key\".");
    }
    const TomlSection table = all.table(name);
    table.allow({"key", "min", "max", "start", "scale"});
    Parameter parameter{table.place(), std::string(name), "", table.number("min", any_real),
                        table.number("max", any_real)};
    if (parameter.most <= parameter.least) table.refuse("max", "must be above \"min\".");
    parameter.logarithmic = table.has("scale")
                                ? table.choice("scale", {"linear", "log"}) == 1
                                : parameter.least > 0 && parameter.most >= 10 * parameter.least;
    if (parameter.logarithmic && parameter.least <= 0)
        table.refuse("min", "must be above 0 on a logarithmic scale.");
    parameter.start = parameter.value_at(0.5);
    table.read("start", parameter.start, {parameter.least, parameter.most});

    const auto has_it = [&](const std::string& text) {
        return text.find(parameter.placeholder()) != std::string::npos;
    };
    const std::string prefix = "parameters.";
    if (table.has("key")) {
        parameter.key = table.text("key");
        if (parameter.key.empty() || parameter.key.find('=') != std::string::npos)
            table.refuse("key", "needs a key of the scene, such as \"body.beam.density\".");
    } else if (std::ranges::none_of(fit.overrides, has_it)) {
        parameter.key = prefix + parameter.name;
    }
    // An override would add it, and nothing would use it.
    if (parameter.key.starts_with(prefix) &&
        !scene["parameters"][parameter.key.substr(prefix.size())]) {
        throw InputError(
            parameter.place,
            fmt::format(
                "the scene has no {:?} in [parameters]. Give {:?} a key of the scene, as in "
                "key = \"body.beam.density\", or use {} in \"set\".",
                parameter.key.substr(prefix.size()), name, parameter.placeholder()));
    }
    for (const Parameter& other : fit.parameters) {
        if (!other.key.empty() && other.key == parameter.key)
            all.refuse(name, fmt::format("has the same key as {:?}.", other.name));
    }
    return parameter;
}

DataDefinition read_data(const TomlSection& table, const fs::path& folder) {
    table.allow({"file", "by", "columns", "scales", "weights", "window", "displacement"});
    DataDefinition data;
    data.place = table.place();
    data.file = folder / table.text("file");
    if (table.has("by")) data.by = table.text("by");
    table.read("window", data.window, not_negative);
    table.read("displacement", data.displacement);
    const auto for_each_in = [&](std::string_view key, auto visit) {
        if (!table.has(key)) return;
        const TomlSection entries = table.table(key);
        for (const std::string_view name : entries.keys()) visit(entries, name);
    };
    for_each_in("columns", [&](const TomlSection& entries, std::string_view name) {
        data.columns.push_back(fmt::format("{}={}", name, entries.text(name)));
    });
    for_each_in("scales", [&](const TomlSection& entries, std::string_view name) {
        data.scales.push_back(fmt::format("{}={}", name, entries.number(name, any_real)));
    });
    for_each_in("weights", [&](const TomlSection& entries, std::string_view name) {
        data.weights.push_back({place_of(entries.node(name).source()), std::string(name),
                                entries.number(name, not_negative)});
    });
    return data;
}

Plan read_plan(const TomlSection& table) {
    table.allow({"method", "population", "evaluations", "seed", "tolerance", "difference"});
    Plan plan;
    if (table.has("method"))
        plan.method =
            Method(table.choice("method", {name_of(Method::cma_es), name_of(Method::lbfgs)}));
    plan.population = whole_number(table, "population", {4, 4096});
    plan.evaluations = whole_number(table, "evaluations", {1, 1e6});
    plan.seed = whole_number(table, "seed", {0, 4294967295}).value_or(plan.seed);
    table.read("tolerance", plan.tolerance, {1e-12, 0.1});
    table.read("difference", plan.difference, {1e-12, 0.1});
    return plan;
}

void read_range(const TomlSection& root, FitDefinition& fit) {
    if (!root.has("range")) return;
    const toml::array* list = root.node("range").as_array();
    const bool pair = list != nullptr && list->size() == 2;
    fit.from = pair ? (*list)[0].value<double>().value_or(NAN) : NAN;
    fit.to = pair ? (*list)[1].value<double>().value_or(NAN) : NAN;
    if (!(fit.from >= 0 && fit.to > fit.from))
        root.refuse("range", "needs two times in order, such as [0.5, 2].");
}

}  // namespace

const char* name_of(Method method) { return method == Method::cma_es ? "cma-es" : "l-bfgs"; }

FitDefinition read_fit_file(const fs::path& path) {
    const auto document = std::make_shared<Document>();
    document->text = read_text_file(path, longest_document);
    document->root = parse_toml(document->text, path.string(), {});
    const TomlSection root(document->root, "the fit");
    if (root.has("simulation"))
        throw InputError(path.string(),
                         "this is a scene. A fit file names one, as in scene = \"beam.toml\".");
    root.allow(
        {"scene", "set", "range", "minimise", "constraints", "parameters", "data", "search"});

    FitDefinition fit;
    fit.scene = path.parent_path() / root.text("scene");
    fit.scene_text = read_text_file(fit.scene, longest_document);
    for (const toml::node* text : texts_in(root, "set"))
        fit.overrides.push_back(text->as_string()->get());
    read_range(root, fit);

    const toml::table scene = parse_toml(fit.scene_text, fit.scene.string(), {});
    const TomlSection parameters(root.node("parameters"), "[parameters]");
    if (parameters.keys().empty() || parameters.keys().size() > most_parameters)
        root.refuse("parameters", fmt::format("needs from 1 to {} entries.", most_parameters));
    for (const std::string_view name : parameters.keys())
        fit.parameters.push_back(read_parameter(parameters, name, fit, scene));

    if (root.has("data")) fit.data = read_data({root.node("data"), "[data]"}, path.parent_path());
    if (root.has("minimise") && !root.node("minimise").is_string())
        root.refuse("minimise", "needs an expression in quotes.");
    if (root.has("minimise"))
        fit.objective = formula_of(root.node("minimise"), document, "\"minimise\"");
    if (!fit.data && !fit.objective)
        throw InputError(root.place(), "the fit needs a [data] table to match, or \"minimise\".");
    for (const toml::node* text : texts_in(root, "constraints"))
        fit.constraints.push_back(formula_of(*text, document, "a constraint"));
    if (root.has("search")) fit.plan = read_plan({root.node("search"), "[search]"});
    return fit;
}

}  // namespace springtide::fitting
