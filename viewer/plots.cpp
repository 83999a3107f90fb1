// Probes and energy against time, with measurements over them.
#include <fmt/format.h>

#include "api/player/display.hpp"
#include "viewer/app.hpp"

namespace springtide::viewer {
namespace {

constexpr std::array line_colours{IM_COL32(90, 180, 240, 255), IM_COL32(250, 170, 70, 255),
                                  IM_COL32(120, 210, 130, 255), IM_COL32(230, 230, 235, 255)};

constexpr std::array ruled{0.0, 0.5, 1.0};  // of a plot's height

struct Line {
    std::string name;
    const std::vector<double>* times;
    const std::vector<double>* values;
    ImU32 colour;
    bool measured;
};

// Measurements show for twice as long as has been simulated.
std::pair<Interval, Interval> extent_of(const std::vector<Line>& lines) {
    double simulated = 0;
    for (const Line& line : lines) {
        if (!line.measured && !line.times->empty()) simulated = line.times->back();
    }
    Interval times{0, simulated};
    Interval values{never, -never};
    for (const Line& line : lines) {
        for (std::size_t k = 0; k < std::min(line.times->size(), line.values->size()); ++k) {
            const double time = (*line.times)[k];
            const double value = (*line.values)[k];
            if (!std::isfinite(value) || !(time >= 0)) continue;
            if (simulated > 0 && time > 2 * simulated) continue;
            times.most = std::max(times.most, time);
            values = {std::min(values.least, value), std::max(values.most, value)};
        }
    }
    if (times.most == 0) times.most = 1;
    if (values.least > values.most) values = {};
    if (values.least == values.most) values = {values.least - 1, values.most + 1};
    return {times, rounded_out(values)};
}

// A line keeps the highest and the lowest of its samples in each column of pixels, so that a long
// record costs little and loses no peak.
template <class Place>
void trace(const Line& line, Place place, float scale) {
    ImDrawList& pen = *ImGui::GetWindowDrawList();
    std::optional<ImVec2> last;
    ImVec2 span;  // of y in the last column
    for (std::size_t k = 0; k < std::min(line.times->size(), line.values->size()); ++k) {
        const ImVec2 point = place((*line.times)[k], (*line.values)[k]);
        if (!std::isfinite(point.x + point.y)) {
            last.reset();
        } else if (line.measured) {
            if (last && std::abs(point.x - last->x) + std::abs(point.y - last->y) < 6 * scale)
                continue;
            pen.AddCircle(point, 2.2F * scale, line.colour, 6);
            last = point;
        } else if (last && point.x - last->x < 1) {
            span = {std::min(span.x, point.y), std::max(span.y, point.y)};
        } else {
            if (last) pen.AddLine(*last, point, line.colour, 1.5F * scale);
            if (last && span.y > span.x + 1)
                pen.AddLine({last->x, span.x}, {last->x, span.y}, line.colour, scale);
            last = point;
            span = {point.y, point.y};
        }
    }
}

void plot(const std::string& title, const std::vector<Line>& lines, double now, float scale) {
    ImGui::Spacing();
    ImGui::TextUnformatted(title.c_str());
    for (const Line& line : lines) {
        if (line.name.empty()) continue;
        ImGui::SameLine();
        if (ImGui::CalcTextSize(line.name.c_str()).x > ImGui::GetContentRegionAvail().x)
            ImGui::NewLine();
        ImGui::TextColored(ImColor(line.colour), "%s", line.name.c_str());
    }
    const float em = ImGui::GetFontSize();
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const ImVec2 size{ImGui::GetContentRegionAvail().x, 8.5F * em};
    ImGui::Dummy(size);
    if (!ImGui::IsItemVisible()) return;
    const ImVec2 high{corner.x + size.x, corner.y + size.y - 1.2F * em};
    const auto extent = extent_of(lines);
    const Interval times = extent.first;
    const Interval values = extent.second;
    const auto mark_at = [&](double share) {
        return fmt::format("{:.6g}", std::lerp(values.least, values.most, share));
    };
    float margin = 3.5F * em;
    for (const double share : ruled)
        margin = std::max(margin, ImGui::CalcTextSize(mark_at(share).c_str()).x + em / 3);
    const ImVec2 low{corner.x + margin, corner.y + 0.5F * em};
    const auto place = [&](double time, double value) {
        return ImVec2(
            std::lerp(low.x, high.x, float(time / times.most)),
            std::lerp(high.y, low.y, float((value - values.least) / (values.most - values.least))));
    };

    ImDrawList& pen = *ImGui::GetWindowDrawList();
    const auto label = [&](const std::string& text, ImVec2 top_right) {
        pen.AddText({top_right.x - ImGui::CalcTextSize(text.c_str()).x, top_right.y},
                    ImGui::GetColorU32(ImGuiCol_TextDisabled), text.c_str());
    };
    pen.AddRectFilled(low, high, IM_COL32(20, 23, 30, 255));
    for (const double share : ruled) {
        const double value = std::lerp(values.least, values.most, share);
        const float y = place(0, value).y;
        pen.AddLine({low.x, y}, {high.x, y}, IM_COL32(55, 60, 72, 255));
        label(mark_at(share), {low.x - em / 3, y - em / 2});
    }
    label(fmt::format("{:.3g} s", times.most), high);
    pen.PushClipRect({low.x, corner.y}, {high.x, high.y + em / 2}, true);
    pen.AddLine(place(now, values.least), place(now, values.most), IM_COL32(110, 115, 130, 255));
    for (const Line& line : lines) trace(line, place, scale);
    pen.PopClipRect();

    if (!ImGui::IsItemHovered()) return;
    const double time =
        times.most * double(std::max((ImGui::GetMousePos().x - low.x) / (high.x - low.x), 0.0F));
    ImGui::BeginTooltip();
    ImGui::Text("t = %.4g s", time);
    for (const Line& line : lines) {
        const auto at =
            std::size_t(std::ranges::lower_bound(*line.times, time) - line.times->begin());
        if (!line.measured && at < line.values->size())
            ImGui::TextColored(ImColor(line.colour), "%s %.5g", line.name.c_str(),
                               (*line.values)[at]);
    }
    ImGui::EndTooltip();
}

}  // namespace

void App::draw_plots() {
    if (now_.energies->channels.empty()) return dim_text("A graph has nothing to plot.");
    std::vector<Line> lines;
    // Gives whether the channel has any.
    const auto add_measured = [&](std::size_t channel, ImU32 colour) {
        const std::size_t before = lines.size();
        if (!now_.measurements) return false;
        for (const MeasuredColumn& column : now_.measurements->columns) {
            if (column.channel == channel)
                lines.push_back({fmt::format("{} (measured)", column.heading),
                                 &now_.measurements->places, &column.values, colour, true});
        }
        return lines.size() > before;
    };
    const auto finish = [&](const std::string& name, const Channel& channel) {
        plot(fmt::format("{} ({})", name, channel.units), std::exchange(lines, {}), now_.time,
             window_.scale());
        mark("plot " + name);
    };

    const std::vector<Channel>& probes = now_.probes->channels;
    for (std::size_t k = 0, colours = 0; k < probes.size(); ++k) {
        const Channel& channel = probes[k];
        const ImU32 colour = line_colours[colours++ % line_colours.size()];
        const bool usual =
            !channel.is_magnitude() && (channel.component != "y" || now_.scenery->dimensions == 3);
        if (add_measured(k, channel.component.empty() ? line_colours[1] : colour) || usual)
            lines.push_back(
                {channel.component, &now_.probes->times, &channel.values, colour, false});
        if (k + 1 < probes.size() && probes[k + 1].probe == channel.probe) continue;
        finish(channel.probe, channel);
        colours = 0;
    }
    const std::vector<Channel>& energies = now_.energies->channels;
    for (std::size_t k = 0; k < energies.size(); ++k) {
        const std::string& name = energies[k].name;
        add_measured(probes.size() + k, line_colours[k]);
        lines.push_back({name.substr(0, name.find('_')), &now_.energies->times, &energies[k].values,
                         line_colours[k], false});
    }
    finish("energy", energies.front());
    if (probes.empty()) dim_text("Add a [probes] table to the scene for more plots.");
    if (!now_.measurements)
        dim_text(
            "Open or drop a CSV file to lay measurements over the plots that its columns name.");
}

}  // namespace springtide::viewer
