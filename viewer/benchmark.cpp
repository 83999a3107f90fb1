// Times the player and the painter as the window drives them.
#include "engine/model/errors.hpp"
#include "viewer/play/player.hpp"

namespace springtide::viewer {
namespace {

double median(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return values.empty() ? NAN : values[values.size() / 2];
}

class Screen {
  public:
    explicit Screen(const Request& request) : request_(request), player_(request, [] {}) {}

    Facts measure(double seconds) {
        player_.controls().playing = false;
        player_.controls().speed = never;
        // The first pictures allocate, and may compile.
        while (drawing_.size() < 3 && !*request_.interrupted) refresh_after_one_step();

        player_.controls().playing = true;
        std::vector<double> stepping;
        for (const Stopwatch watch; within(watch, seconds);) {
            wait();
            if (now_.step_ms > 0) stepping.push_back(now_.step_ms);
        }

        look();
        drawing_.clear();
        const Stopwatch together;
        while (within(together, seconds) && drawing_.empty()) refresh();
        const std::uint64_t first_step = now_.steps;
        drawing_.clear();
        const Stopwatch playing;
        while (within(playing, seconds)) refresh();
        Facts facts{{"backend", now_.backend},
                    {"accumulate", now_.accumulate},
                    {"particles", double(now_.particles)},
                    {"pictures_per_second", double(drawing_.size()) / playing.seconds()},
                    {"steps_per_second", double(now_.steps - first_step) / playing.seconds()},
                    {"ms_per_picture_while_stepping", median(drawing_)},
                    {"plainness_while_stepping", double(plainness_)},
                    {"ms_per_step", median(stepping)}};

        player_.controls().playing = false;
        drawing_.clear();
        order_.moving = false;
        player_.painter().order(order_);
        for (const Stopwatch watch; within(watch, seconds);) refresh_after_one_step();
        facts.emplace_back("ms_per_picture", median(drawing_));
        return facts;
    }

  private:
    [[nodiscard]] bool within(const Stopwatch& watch, double seconds) const {
        return watch.seconds() < seconds && !*request_.interrupted;
    }

    // Until the screen's next refresh.
    void wait() {
        next_ = std::max(next_ + screen_period, std::chrono::steady_clock::now());
        std::this_thread::sleep_until(next_);
        const Player::News news = player_.news();
        if (news.notice.error) throw RunError("The benchmark could not go on.");
        now_ = news.situation;
        if (now_.opened == order_.opened) return;
        if (now_.kind != Kind::scene) throw InputError("--benchmark", "it takes a scene.");
        order_ = {now_.opened, {}, now_.settings->look, now_.settings->passes, true};
        order_.look.width = std::uint32_t(request_.width);
        order_.look.height = std::uint32_t(request_.height);
        order_.camera =
            framing(*now_.scenery, now_.scenery->bounds, order_.look, now_.settings->viewpoint);
        player_.painter().order(order_);
    }

    void look() {
        player_.painter().take([&](const Picture& picture) {
            drawing_.push_back(picture.milliseconds);
            plainness_ = picture.plainness;
        });
    }

    void refresh() {
        wait();
        look();
    }

    // A new state costs more to draw than the same one from another side.
    void refresh_after_one_step() {
        player_.ask([](Source& source) { source.step(1); });
        const std::size_t before = drawing_.size();
        while (drawing_.size() == before && !*request_.interrupted) refresh();
    }

    const Request& request_;
    Player player_;
    Situation now_;
    Order order_;
    std::chrono::steady_clock::time_point next_;
    std::vector<double> drawing_;  // ms
    int plainness_ = 0;
};

}  // namespace

Facts benchmark(const Request& request, double seconds) {
    return Screen(request).measure(seconds / 3);
}

}  // namespace springtide::viewer
