// The covariance matrix adaptation evolution strategy, with its usual constants. The libraries that
// have it ask for one point at a time, which would leave a batch empty.
#include <Eigen/Eigenvalues>
#include <numeric>
#include <random>

#include "studies/fit/search.hpp"

namespace springtide::fitting {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

// A normal distribution that moves and turns towards the better of its own samples.
class Distribution {
  public:
    Distribution(const Numbers& start, std::size_t population)
        : size_(double(start.size())),
          mean_(VectorXd::Map(start.data(), Eigen::Index(start.size()))),
          weights_(Eigen::Index(population / 2)),
          covariance_(MatrixXd::Identity(mean_.size(), mean_.size())),
          root_(covariance_),
          scale_path_(VectorXd::Zero(mean_.size())),
          shape_path_(scale_path_) {
        for (Eigen::Index k = 0; k < weights_.size(); ++k)
            weights_[k] = std::log(double(population + 1) / 2 / double(k + 1));
        weights_ /= weights_.sum();
    }

    [[nodiscard]] VectorXd point_for(const VectorXd& normal) const {
        return mean_ + scale_ * root_.lazyProduct(normal);
    }
    // The standard deviation along each axis.
    [[nodiscard]] VectorXd spread() const { return scale_ * covariance_.diagonal().cwiseSqrt(); }

    // From the samples' standard normal numbers, the best first.
    void learn(const std::vector<VectorXd>& normals) {
        const double n = size_;
        const double parents = 1 / weights_.squaredNorm();
        const double scale_rate = (parents + 2) / (n + parents + 5);
        const double damping =
            1 + scale_rate + 2 * std::max(0.0, std::sqrt((parents - 1) / (n + 1)) - 1);
        const double path_rate = (4 + parents / n) / (n + 4 + 2 * parents / n);
        const double path_share = 2 / ((n + 1.3) * (n + 1.3) + parents);
        const double sample_share = std::min(
            1 - path_share, 2 * (parents - 2 + 1 / parents) / ((n + 2) * (n + 2) + parents));
        const double usual_length = std::sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n));

        VectorXd normal = VectorXd::Zero(mean_.size());
        covariance_ *= 1 - path_share - sample_share;
        for (Eigen::Index k = 0; k < weights_.size(); ++k) {
            normal += weights_[k] * normals[std::size_t(k)];
            const VectorXd step = root_.lazyProduct(normals[std::size_t(k)]);
            covariance_ += sample_share * weights_[k] * step.lazyProduct(step.transpose());
        }
        const VectorXd step = root_.lazyProduct(normal);
        mean_ += scale_ * step;

        const auto follow = [&](VectorXd& path, double rate, const VectorXd& move) {
            path = (1 - rate) * path + std::sqrt(rate * (2 - rate) * parents) * move;
        };
        follow(scale_path_, scale_rate, normal);
        const double length = scale_path_.norm() / usual_length;
        // While the scale grows quickly, the shape's path would grow too long.
        const bool steady = length / std::sqrt(1 - std::pow(1 - scale_rate, 2 * ++generations_)) <
                            1.4 + 2 / (n + 1);
        follow(shape_path_, path_rate, double(steady) * step);
        covariance_ += path_share * shape_path_.lazyProduct(shape_path_.transpose());
        scale_ *= std::exp(scale_rate / damping * (length - 1));
        scale_ /= std::max(1.0, spread().maxCoeff());

        const Eigen::SelfAdjointEigenSolver<MatrixXd> axes(covariance_);
        const MatrixXd stretched =
            axes.eigenvectors() * axes.eigenvalues().cwiseMax(0).cwiseSqrt().asDiagonal();
        root_ = stretched.lazyProduct(axes.eigenvectors().transpose());
    }

  private:
    double size_;
    VectorXd mean_;
    VectorXd weights_;
    MatrixXd covariance_;
    MatrixXd root_;  // the symmetric one
    VectorXd scale_path_;
    VectorXd shape_path_;
    double scale_ = 0.3;
    int generations_ = 0;
};

// A sample beyond the bounds is judged at the nearest point within, and then loses places by how
// far out it was, in standard deviations.
std::vector<VectorXd> best_first(const std::vector<VectorXd>& normals,
                                 const std::vector<Outcome>& outcomes, const Numbers& strays) {
    Numbers ranks(normals.size());
    for (std::size_t k = 0; k < ranks.size(); ++k) {
        const auto better = std::ranges::count_if(
            outcomes, [&](const Outcome& other) { return other.beats(outcomes[k]); });
        ranks[k] = double(better) / double(ranks.size()) + strays[k] / 4;
    }
    std::vector<std::size_t> order(ranks.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t k) { return ranks[k]; });
    std::vector<VectorXd> sorted;
    sorted.reserve(order.size());
    for (const std::size_t k : order) sorted.push_back(normals[k]);
    return sorted;
}

}  // namespace

Ending search_by_cma_es(const Function& function, const SearchOptions& options) {
    const std::size_t size = options.start.size();
    const std::size_t patience = 15 + 30 * size / options.population;  // generations
    Distribution distribution(options.start, options.population);
    std::mt19937_64 random(options.seed);
    std::normal_distribution<double> draw;
    Outcome best;
    Numbers best_point;
    const auto settle = [&] {
        const auto around = function(neighbourhood_of(best_point, options.difference));
        if (!around) return Ending::stopped;
        return has_flat_axis(*around) ? Ending::stalled : Ending::converged;
    };
    double narrowest = HUGE_VAL;
    for (std::size_t idle = 0; idle < patience; ++idle) {
        const VectorXd spread = distribution.spread();
        if (!best.failed() && spread.maxCoeff() < options.tolerance) return settle();
        // A lucky early point may stay the best for long, while the rest close in.
        if (!best.failed() && spread.maxCoeff() < narrowest / 2) {
            narrowest = spread.maxCoeff();
            idle = 0;
        }
        std::vector<VectorXd> normals(options.population, VectorXd(Eigen::Index(size)));
        std::vector<Numbers> points;
        Numbers strays;
        for (VectorXd& normal : normals) {
            for (double& number : normal) number = draw(random);
            // The user's own guess is among the first.
            if (best.failed() && idle == 0 && points.empty()) normal.setZero();
            const VectorXd point = distribution.point_for(normal);
            const VectorXd within = point.cwiseMax(0).cwiseMin(1);
            points.emplace_back(within.begin(), within.end());
            strays.push_back((point - within).cwiseQuotient(spread.cwiseMax(1e-300)).norm());
        }
        const std::optional<std::vector<Outcome>> outcomes = function(points);
        if (!outcomes) return Ending::stopped;
        for (std::size_t k = 0; k < points.size(); ++k) {
            if (!(*outcomes)[k].beats(best)) continue;
            best = (*outcomes)[k];
            best_point = points[k];
            idle = 0;
        }
        if (!std::ranges::all_of(*outcomes, &Outcome::failed))
            distribution.learn(best_first(normals, *outcomes, strays));
    }
    if (best.failed()) return Ending::stalled;
    // Nothing narrows the distribution along an axis whose best value is a bound.
    const VectorXd spread = distribution.spread();
    for (std::size_t k = 0; k < size; ++k) {
        if (spread[Eigen::Index(k)] >= options.tolerance && best_point[k] > 0 && best_point[k] < 1)
            return Ending::stalled;
    }
    return settle();
}

}  // namespace springtide::fitting
