#include "studies/validate/catalogue.hpp"

#include "studies/validate/cases.hpp"
#include "studies/validate/coupled_cases.hpp"
#include "studies/validate/fluid_cases.hpp"
#include "studies/validate/solid_cases.hpp"

namespace springtide {

std::vector<Case> catalogue() {
    std::vector<Case> cases{
        {"still water in 2-D", [](const Engine& on, bool) { return check_still_water(on, 2, 25); }},
        {"still water in 3-D", [](const Engine& on, bool) { return check_still_water(on, 3, 16); }},
        {"Poiseuille flow",
         [](const Engine& on, bool) { return std::vector{check_poiseuille(on)}; }},
        {"Taylor-Green vortices", [](const Engine& on, bool) { return check_taylor_green(on); }},
        {"two masses on a spring",
         [](const Engine& on, bool) { return std::vector{check_spring_period(on)}; }},
        {"stretched bar", [](const Engine& on, bool) { return check_bars(on); }},
        {"block on a slope", [](const Engine& on, bool) { return check_slopes(on); }},
        {"floating box", check_floating_box},
        {"submerged ball", check_submerged_ball},
        {"plate under water", check_plate_under_water},
        {"regular waves", check_wave_flume},
        {"oil on water", check_oil_on_water},
        {"droplet", check_droplet},
    };
    for (const RangeCase& known : fluid_cases()) cases.push_back({known.name, known});
    for (const RangeCase& known : solid_range_cases()) cases.push_back({known.name, known});
    return cases;
}

}  // namespace springtide
