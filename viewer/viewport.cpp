// The picture, and what the mouse does in it.
#include "api/player/live_source.hpp"
#include "viewer/app.hpp"

namespace springtide::viewer {

Vector App::pixel_of(ImVec2 point, double depth) const {
    return {double((point.x - corner_.x) / size_.x) * wanted_.look.width,
            double((point.y - corner_.y) / size_.y) * wanted_.look.height, depth};
}

ImVec2 App::on_screen(const Vector& point) const {
    const Vector pixel = wanted_.camera.project(point, wanted_.look);
    return {corner_.x + size_.x * float(pixel.x() / wanted_.look.width),
            corner_.y + size_.y * float(pixel.y() / wanted_.look.height)};
}

void App::frame_all() {
    if (!now_.scenery) return;
    Bounds content = now_.scenery->bounds;
    // What has left a container, or has diverged, is not worth following.
    if (picture_ && now_.scenery->count_of(PartKind::container) == 0 &&
        picture_->survey.bounds.diagonal().allFinite())
        content.extend(picture_->survey.bounds);
    wanted_.camera = framing(*now_.scenery, content, wanted_.look, now_.settings->viewpoint);
    framed_ = changed_ = true;
}

// What is under the mouse stays there.
void App::zoom(double notches) {
    Camera& camera = wanted_.camera;
    const double size = std::max(now_.scenery->bounds.diagonal().norm(), now_.scenery->spacing);
    const double distance =
        std::clamp(camera.distance * std::pow(0.87, notches), 1e-3 * size, 1e3 * size);
    const Vector under =
        camera.unproject(pixel_of(ImGui::GetMousePos(), camera.distance), wanted_.look);
    camera.target = under + (camera.target - under) * distance / camera.distance;
    camera.distance = distance;
    framed_ = false;
    changed_ = true;
}

void App::start_drag() {
    const ImGuiIO& io = ImGui::GetIO();
    drag_button_ = io.MouseDown[0] ? 0 : (io.MouseDown[1] ? 1 : 2);
    const bool flat = now_.scenery->dimensions == 2;
    drag_ = drag_button_ != 0 || io.KeyShift || flat ? Drag::pan : Drag::orbit;
    if (drag_button_ != 0 || !io.KeyCtrl || now_.kind != Kind::scene) return;

    drag_ = Drag::mouse_spring;
    grip_depth_.reset();
    // The button may be up again before the painter has looked.
    gripping_ = std::make_shared<std::atomic<bool>>(true);
    pick_at_mouse(
        [this, gripping = gripping_, opened = now_.opened](const std::optional<Pick>& pick) {
            if (!pick) return;
            player_.ask<LiveSource>([=, found = *pick](LiveSource& source) {
                if (*gripping) source.grab(opened, found);
            });
        });
}

void App::pick_at_mouse(Painter::Picked picked) {
    const ImVec2 mouse = ImGui::GetMousePos();
    player_.painter().pick(double((mouse.x - corner_.x) / size_.x),
                           double((mouse.y - corner_.y) / size_.y), std::move(picked));
}

void App::select(const std::optional<Pick>& pick) {
    selection_ = pick;
    if (selection_ && now_.scenery->dimensions == 2) selection_->surface.y() = 0;
    std::optional<std::uint32_t> id;
    if (pick && pick->particle) id = pick->particle->id;
    player_.ask([id](Source& source) { source.follow(id); });
}

void App::continue_drag() {
    const ImGuiIO& io = ImGui::GetIO();
    Camera& camera = wanted_.camera;
    const bool held = io.MouseDown[drag_button_];
    const bool moved = io.MouseDragMaxDistanceSqr[drag_button_] > 9 * window_.scale();
    if (drag_ == Drag::mouse_spring && !held) {
        *gripping_ = false;
        player_.ask<LiveSource>([](LiveSource& source) { source.release(); });
    } else if (drag_ == Drag::mouse_spring && now_.held) {
        const bool first = !grip_depth_;
        const double depth = grip_depth_.value_or(camera.project(*now_.held, wanted_.look).z());
        const Vector target = camera.unproject(pixel_of(io.MousePos, depth), wanted_.look);
        grip_depth_ = depth;
        if (first || io.MouseDelta.x != 0 || io.MouseDelta.y != 0)
            player_.ask<LiveSource>([target](LiveSource& source) { source.aim(target); });
    } else if (drag_ != Drag::mouse_spring && !held && !moved && drag_button_ == 0) {
        select(std::nullopt);
        pick_at_mouse([this](const std::optional<Pick>& pick) {
            const std::scoped_lock lock(pick_mutex_);
            picked_ = pick;
            Window::wake();
        });
    } else if (drag_ != Drag::mouse_spring && moved &&
               (io.MouseDelta.x != 0 || io.MouseDelta.y != 0)) {
        if (drag_ == Drag::orbit) {
            const double degrees = 0.3 / double(window_.scale());
            camera.azimuth -= degrees * double(io.MouseDelta.x);
            camera.elevation =
                std::clamp(camera.elevation + degrees * double(io.MouseDelta.y), -90.0, 90.0);
        } else {
            const auto under = [&](ImVec2 point) {
                return camera.unproject(pixel_of(point, camera.distance), wanted_.look);
            };
            camera.target +=
                under({io.MousePos.x - io.MouseDelta.x, io.MousePos.y - io.MouseDelta.y}) -
                under(io.MousePos);
        }
        framed_ = false;
        changed_ = true;
    }
    if (!held) drag_ = Drag::none;
}

void App::draw_marks() {
    ImDrawList& pen = *ImGui::GetWindowDrawList();
    const float scale = window_.scale();
    const ImU32 colour = IM_COL32(255, 214, 90, 255);
    if (drag_ == Drag::mouse_spring && now_.held) {
        pen.AddLine(on_screen(*now_.held), ImGui::GetMousePos(), colour, 2 * scale);
        pen.AddCircleFilled(on_screen(*now_.held), 5 * scale, colour);
    }
    if (!selection_) return;
    const Vector place =
        selection_->particle ? selection_->particle->position : selection_->surface;
    pen.AddCircle(on_screen(place), 7 * scale, colour, 0, 2 * scale);
}

void App::draw_viewport(ImVec2 corner, ImVec2 size) {
    corner_ = corner;
    size_ = size;
    const ImGuiIO& io = ImGui::GetIO();
    Look& look = wanted_.look;
    const auto width = std::uint32_t(size.x * std::max(io.DisplayFramebufferScale.x, 1.0F));
    const auto height = std::uint32_t(size.y * std::max(io.DisplayFramebufferScale.y, 1.0F));
    // A film keeps its size, and is stretched on the screen meanwhile.
    if ((look.width != width || look.height != height) && !player_.painter().recording()) {
        look.width = width;
        look.height = height;
        changed_ = true;
        if (framed_) frame_all();
    }
    if (const std::scoped_lock lock(pick_mutex_); picked_) select(std::exchange(picked_, {}));
    if (selection_ && selection_->particle && now_.followed &&
        now_.followed->id == selection_->particle->id)
        selection_->particle = now_.followed;

    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {0, 0});
    begin_pane("viewport", corner, size, picture_ ? ImGuiWindowFlags_NoBackground : 0);
    ImGui::PopStyleVar();
    if (picture_ && now_.scenery) {
        ImGui::GetWindowDrawList()->AddImage(texture_.name(), corner,
                                             {corner.x + size.x, corner.y + size.y});
        ImGui::InvisibleButton("picture", size,
                               ImGuiButtonFlags_MouseButtonLeft |
                                   ImGuiButtonFlags_MouseButtonRight |
                                   ImGuiButtonFlags_MouseButtonMiddle);
        mark("picture");
        if (ImGui::IsItemActivated()) start_drag();
        if (drag_ != Drag::none) continue_drag();
        if (ImGui::IsItemHovered() && io.MouseWheel != 0) zoom(double(io.MouseWheel));
        draw_marks();
    }
    ImGui::End();
}

}  // namespace springtide::viewer
