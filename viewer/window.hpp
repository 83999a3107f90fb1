// A GLFW window with Dear ImGui in it.
#pragma once

#include <imgui.h>

#include <array>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

struct GLFWwindow;

namespace springtide::viewer {

class Window {
  public:
    // Throws RunError if there is no display, or no OpenGL.
    Window(int width, int height, std::optional<double> scale);
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;
    ~Window();

    // Any thread may end the wait at the start of a frame.
    static void wake();

    void begin_frame();
    void end_frame();

    [[nodiscard]] bool closing() const;
    void close();
    void set_title(const std::string& title);
    [[nodiscard]] float scale() const { return scale_; }
    // The files that were dropped on it since the last call.
    std::vector<std::string> take_dropped() { return std::exchange(dropped_, {}); }

    static std::string opengl_device();

  private:
    struct Library {
        Library();
        Library(const Library&) = delete;
        Library& operator=(const Library&) = delete;
        ~Library();
    };
    struct Event {
        bool alone;  // whether it needs a frame to itself
        std::function<void()> deliver;
    };

    static Window& of(GLFWwindow* handle);
    void listen();
    void deliver_events();
    void follow_scale();

    Library library_;
    GLFWwindow* handle_ = nullptr;
    std::optional<double> asked_scale_;
    float scale_ = 0;
    std::string title_;
    std::vector<std::string> dropped_;
    std::deque<Event> events_;
    ImVec2 mouse_{-FLT_MAX, -FLT_MAX};
    std::array<bool, 3> buttons_{};
    int eager_frames_ = 3;
};

}  // namespace springtide::viewer
