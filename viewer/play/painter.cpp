#include "viewer/play/painter.hpp"

#include <fmt/format.h>

#include "engine/compute/stopwatch.hpp"
#include "engine/io/image_file.hpp"

namespace springtide::viewer {

Painter::Painter(const SolverOptions& options, Tell tell, std::function<void()> wake)
    : info_(choose_device(options.backend, options.device)),
      tell_(std::move(tell)),
      wake_(std::move(wake)),
      thread_([this, how = options.device_options] { work(how); }) {}

Painter::~Painter() {
    post([this] { stopping_ = true; });
    thread_.join();
}

std::future<void> Painter::post(std::function<void()> job) {
    const std::scoped_lock lock(mutex_);
    changed_.notify_one();
    return jobs_.emplace_back(std::move(job)).get_future();
}

void Painter::attempt(const std::function<void()>& job) {
    try {
        job();
    } catch (const std::exception& error) {
        tell_(error.what(), true);
    }
}

void Painter::work(const DeviceOptions& options) {
    attempt([&] { device_ = open_device(info_, options); });
    while (!stopping_) {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] {
            return !jobs_.empty() || ((stale_ || undrawn_) && time_ && order_.opened == opened_);
        });
        if (jobs_.empty()) {
            const Order order = order_;
            stale_ = false;
            lock.unlock();
            paint_for_window(order);
        } else {
            std::packaged_task<void()> job = std::move(jobs_.front());
            jobs_.pop_front();
            lock.unlock();
            job();
        }
    }
    put_easel_away();
    device_.reset();
}

void Painter::put_easel_away() {
    finish_film();
    time_.reset();
    {
        const std::scoped_lock lock(taking_, mutex_);
        picture_.reset();
        untaken_ = 0;
    }
    easel_.reset();
}

std::uint64_t Painter::set_scenery(const Scenery& scenery) {
    std::uint64_t number = 0;
    post([&] {
        if (!device_) throw std::runtime_error(info_.name + " could not be opened.");
        auto easel = std::make_unique<Easel>(*device_, scenery, tell_);
        put_easel_away();
        easel_ = std::move(easel);
        number = ++opened_;
    }).get();
    return number;
}

void Painter::show(double time, const std::function<void(Renderer&)>& load) {
    post([&] {
        const Stopwatch watch;
        load(easel_->renderer());
        device_->finish();
        loading_ms_ = 1e3 * watch.seconds();
        if (time == 0) easel_->forget_ranges();
        time_ = time;
        pickable_ = false;
        const std::scoped_lock lock(mutex_);
        undrawn_ = true;
        // A state that comes a little late does not put the next one back.
        next_state_ = std::max(next_state_ + screen_period, std::chrono::steady_clock::now());
    }).get();
}

bool Painter::hungry() const {
    const std::scoped_lock lock(mutex_);
    return !undrawn_ && untaken_ < 2 && std::chrono::steady_clock::now() >= next_state_;
}

void Painter::order(Order order) {
    const std::scoped_lock lock(mutex_);
    order_ = std::move(order);
    stale_ = true;
    changed_.notify_one();
}

void Painter::take(const std::function<void(Picture&)>& use) {
    const std::scoped_lock taking(taking_);
    std::unique_lock lock(mutex_);
    std::optional<Picture> picture = std::exchange(picture_, std::nullopt);
    untaken_ = 0;
    lock.unlock();
    if (picture) use(*picture);
}

void Painter::paint_for_window(Order order) {
    if (film_) {
        order.look.width = film_order_.look.width;
        order.look.height = film_order_.look.height;
        order.passes = film_order_.passes;
        order.moving = false;
    }
    std::optional<Picture> picture;
    attempt([&] {
        // Work aside has priority, so a picture's many short kernels do not each wait for a step's.
        device_->overlap([&] { picture = easel_->paint(order, on_device_ && !film_); }, [] {});
        if (!picture) return;
        picture->time = time_.value_or(0);
        picture->milliseconds += std::exchange(loading_ms_, 0);
        pickable_ = true;
    });
    // A state may be shown twice. A graph has no time.
    if (film_ && picture && undrawn_ &&
        (time_ == 0 || std::exchange(filmed_time_, time_) != time_)) {
        std::unique_ptr<PictureOutput> film = std::move(film_);  // A failure ends it.
        attempt([&] {
            film->add(filmed_++, picture->image);
            film_ = std::move(film);
        });
        recording_ = film_ != nullptr;
    }
    {
        const std::scoped_lock lock(mutex_);
        picture_ = std::move(picture);
        ++untaken_;
        undrawn_ = false;
    }
    wake_();
}

void Painter::pick(double across, double down, Picked picked) {
    const std::scoped_lock lock(mutex_);
    jobs_.emplace_back([this, across, down, picked = std::move(picked), order = order_] {
        if (!time_ || order.opened != opened_) return;
        attempt([&] {
            if (!pickable_) paint_for_window(order);
            picked(easel_->pick(across, down));
        });
    });
    changed_.notify_one();
}

std::string unused_name(const std::filesystem::path& stem, std::string_view extension) {
    std::error_code ignored;
    for (int number = 1;; ++number) {
        std::string name = fmt::format("{}_{}{}", stem.string(), number, extension);
        if (!std::filesystem::exists(name, ignored)) return name;
    }
}

// It is named only when its turn comes, since the one before may not have been written yet.
void Painter::photograph(const Order& order, const std::filesystem::path& stem) {
    post([this, order, stem] {
        if (!time_ || order.opened != opened_) return;
        attempt([&] {
            const std::string path = unused_name(stem, ".png");
            write_image(path, easel_->paint(order, false).image);
            tell_(fmt::format("The picture is in {}", path), false);
        });
    });
}

void Painter::record(const Order& order, const std::filesystem::path& path) {
    post([this, order, path] {
        if (film_ || order.opened != opened_) return;
        attempt([&] {
            film_ = std::make_unique<PictureOutput>(OutputRequest{path, false, film_rate, {}});
            film_path_ = path;
            film_order_ = order;
            filmed_ = 0;
            filmed_time_.reset();
            recording_ = true;
            const std::scoped_lock lock(mutex_);
            undrawn_ = true;
        });
    });
}

void Painter::stop_recording() {
    post([this] { finish_film(); });
}

void Painter::finish_film() {
    if (!film_) return;
    attempt([&] {
        film_->finish();
        tell_(fmt::format("The recording, of {} picture{}, is in {}", filmed_,
                          filmed_ == 1 ? "" : "s", film_path_.string()),
              false);
    });
    film_.reset();
    recording_ = false;
}

}  // namespace springtide::viewer
