#include "viewer/window.hpp"

#include <GL/gl.h>
#include <dlfcn.h>
#include <fmt/format.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>

#include <cmath>
#include <filesystem>

#include "api/player/display.hpp"
#include "include/springtide/errors.hpp"
#include "viewer/late_glfw.hpp"

namespace springtide::viewer {
namespace {

[[noreturn]] void refuse(const char* what, const char* reason) {
    throw RunError(fmt::format(
        "{} ({}).\nTo draw pictures or a film with no window, use `springtide run` and then "
        "`springtide render`.",
        what, reason != nullptr ? reason : "no reason was given"));
}

[[noreturn]] void cannot_open(const char* what) {
    const char* reason = nullptr;
    glfwGetError(&reason);
    refuse(what, reason);
}

void set_style(float scale) {
    ImGuiStyle& style = ImGui::GetStyle();
    style = {};
    style.WindowPadding = {10, 8};
    style.FramePadding = {7, 4};
    style.ItemSpacing = {7, 6};
    style.FrameRounding = style.GrabRounding = style.PopupRounding = 4;
    style.WindowBorderSize = 0;
    style.ScaleAllSizes(scale);
    const ImVec4 control{0.2F, 0.23F, 0.29F, 1};
    style.Colors[ImGuiCol_WindowBg] = {0.125F, 0.14F, 0.175F, 1};
    style.Colors[ImGuiCol_Button] = style.Colors[ImGuiCol_FrameBg] = control;
    style.Colors[ImGuiCol_Tab] = style.Colors[ImGuiCol_Header] = control;
    style.Colors[ImGuiCol_TextDisabled] = {0.66F, 0.69F, 0.75F, 1};
    // Text is written over these.
    const ImVec4 accent{0.19F, 0.37F, 0.62F, 1};
    style.Colors[ImGuiCol_SliderGrab] = style.Colors[ImGuiCol_HeaderHovered] = accent;
    style.Colors[ImGuiCol_ButtonHovered] = style.Colors[ImGuiCol_TitleBg] =
        style.Colors[ImGuiCol_TitleBgActive] = accent;
    style.Colors[ImGuiCol_FrameBgHovered] =
        style.Colors[ImGuiCol_FrameBgActive] = {0.24F, 0.28F, 0.35F, 1};
    style.Colors[ImGuiCol_TableHeaderBg] = control;
}

}  // namespace

void* glfw_symbol(const char* name) {
    static void* const library = dlopen("libglfw.so.3", RTLD_NOW);
    void* const symbol = library != nullptr ? dlsym(library, name) : nullptr;
    if (symbol == nullptr) refuse("A window needs a display, and GLFW 3.3 or later", dlerror());
    return symbol;
}

Window::Library::Library() {
    if (glfwInit() != GLFW_TRUE) cannot_open("There is no display to open a window on");
}

// NOLINTNEXTLINE(bugprone-exception-escape): GLFW has been loaded.
Window::Library::~Library() { glfwTerminate(); }

Window::Window(int width, int height, std::optional<double> scale) : asked_scale_(scale) {
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, scale ? GLFW_FALSE : GLFW_TRUE);
    glfwWindowHint(GLFW_DEPTH_BITS, 0);
    glfwWindowHint(GLFW_STENCIL_BITS, 0);
    handle_ = glfwCreateWindow(width, height, "Springtide", nullptr, nullptr);
    if (handle_ == nullptr) cannot_open("The display has no window with OpenGL 3 to give");
    glfwSetWindowSizeLimits(handle_, 480, 320, GLFW_DONT_CARE, GLFW_DONT_CARE);
    glfwMakeContextCurrent(handle_);
    glfwSwapInterval(1);
    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    ImGui_ImplGlfw_InitForOpenGL(handle_, false);
    if (!ImGui_ImplOpenGL3_Init("#version 130"))
        cannot_open("OpenGL could not be loaded for a window");
    ImGui_ImplOpenGL3_CreateDeviceObjects();
    listen();
}

Window::~Window() {
    ImGui_ImplOpenGL3_Shutdown();
    ImGui_ImplGlfw_Shutdown();
    ImGui::DestroyContext();
}

Window& Window::of(GLFWwindow* handle) {
    return *static_cast<Window*>(glfwGetWindowUserPointer(handle));
}

// Dear ImGui 1.86 looks at the keys and the mouse once in a frame, and would miss what came and
// went in a slow one. So events wait in a queue, and each press or release gets a frame.
void Window::listen() {
    glfwSetWindowUserPointer(handle_, this);
    glfwSetCursorPosCallback(handle_, [](GLFWwindow* handle, double x, double y) {
        of(handle).events_.push_back({false, [=] { of(handle).mouse_ = {float(x), float(y)}; }});
    });
    glfwSetMouseButtonCallback(handle_, [](GLFWwindow* handle, int button, int action, int) {
        if (button > GLFW_MOUSE_BUTTON_MIDDLE) return;
        of(handle).events_.push_back(
            {true, [=] { of(handle).buttons_[std::size_t(button)] = action == GLFW_PRESS; }});
    });
    glfwSetScrollCallback(handle_, [](GLFWwindow* handle, double x, double y) {
        of(handle).events_.push_back({false, [=] { ImGui_ImplGlfw_ScrollCallback(handle, x, y); }});
    });
    glfwSetCharCallback(handle_, [](GLFWwindow* handle, unsigned letter) {
        of(handle).events_.push_back({false, [=] { ImGui_ImplGlfw_CharCallback(handle, letter); }});
    });
    glfwSetKeyCallback(handle_, [](GLFWwindow* handle, int key, int code, int action, int held) {
        if (action == GLFW_REPEAT) return;
        const bool typing =
            ImGui::GetIO().WantTextInput && key < GLFW_KEY_ESCAPE && (held & GLFW_MOD_CONTROL) == 0;
        of(handle).events_.push_back(
            {!typing, [=] { ImGui_ImplGlfw_KeyCallback(handle, key, code, action, held); }});
    });
    glfwSetDropCallback(handle_, [](GLFWwindow* handle, int count, const char** paths) {
        of(handle).dropped_.assign(paths, paths + count);
    });
}

void Window::deliver_events() {
    if (!events_.empty()) eager_frames_ = 3;
    for (bool first = true; !events_.empty() && (first || !events_.front().alone); first = false) {
        const Event event = std::move(events_.front());
        events_.pop_front();
        event.deliver();
        if (event.alone) break;
    }
    ImGuiIO& io = ImGui::GetIO();
#if IMGUI_VERSION_NUM >= 18700
    // Its back end has queued the place where the mouse is now, and this must come after that.
    io.ConfigInputTrickleEventQueue = false;
    io.AddMousePosEvent(mouse_.x, mouse_.y);
    for (std::size_t k = 0; k < buttons_.size(); ++k) io.AddMouseButtonEvent(int(k), buttons_[k]);
#else
    io.MousePos = mouse_;
    std::copy(buttons_.begin(), buttons_.end(), io.MouseDown);
#endif
}

void Window::follow_scale() {
    float content = 1;
    glfwGetWindowContentScale(handle_, &content, nullptr);
    // Some systems count a window's size in points, and others in pixels.
    ImGuiIO& io = ImGui::GetIO();
    const float density = std::max(io.DisplayFramebufferScale.x, 1.0F);
    const auto scale = float(asked_scale_.value_or(content / density));
    if (std::exchange(scale_, scale) == scale) return;
    set_style(scale);
    io.Fonts->Clear();
    // For users' names: Latin, Greek and Cyrillic, then punctuation and mathematical signs.
    static constexpr std::array<ImWchar, 5> letters{0x20, 0x52F, 0x1E00, 0x22FF, 0};
    ImFontConfig font;
    font.FontDataOwnedByAtlas = false;
    io.Fonts->AddFontFromMemoryTTF(const_cast<unsigned char*>(built_in_font().data()),
                                   int(built_in_font().size()), std::round(15 * scale * density),
                                   &font, letters.data());
    io.FontGlobalScale = 1 / density;
#if IMGUI_VERSION_NUM < 19200  // Later versions make the texture as they need it.
    ImGui_ImplOpenGL3_DestroyFontsTexture();
    ImGui_ImplOpenGL3_CreateFontsTexture();
#endif
}

void Window::wake() { glfwPostEmptyEvent(); }

void Window::begin_frame() {
    // Controls take a few frames to settle after an event. After that, a still window sleeps.
    if (eager_frames_ > 0) {
        --eager_frames_;
        glfwPollEvents();
    } else {
        glfwWaitEventsTimeout(0.2);
    }
    ImGui_ImplOpenGL3_NewFrame();
    ImGui_ImplGlfw_NewFrame();
    follow_scale();
    deliver_events();
    ImGui::NewFrame();
}

void Window::end_frame() {
    ImGui::Render();
    gl<decltype(&glClear)>("glClear")(GL_COLOR_BUFFER_BIT);
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
    glfwSwapBuffers(handle_);
}

bool Window::closing() const { return glfwWindowShouldClose(handle_) == GLFW_TRUE; }

void Window::close() {
    glfwSetWindowShouldClose(handle_, GLFW_TRUE);
    glfwHideWindow(handle_);
}

void Window::set_title(const std::string& title) {
    if (std::exchange(title_, title) != title) glfwSetWindowTitle(handle_, title.c_str());
}

std::string Window::opengl_device() {
    return reinterpret_cast<const char*>(gl<decltype(&glGetString)>("glGetString")(GL_RENDERER));
}

}  // namespace springtide::viewer
