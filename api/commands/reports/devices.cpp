// springtide devices: list what this machine can run on.
#include <fmt/ranges.h>

#include "api/commands/common/command.hpp"

namespace springtide::commands {

Report devices(const Options& /*options*/) {
    const DeviceInfo chosen = choose_device(std::nullopt);
    Report report;
    report.json = {{"devices", Json::array()}, {"unavailable", Json::object()}};
    for (const Backend backend : {Backend::cuda, Backend::opencl, Backend::cpu}) {
        const DeviceList list = list_devices(backend);
        if (list.devices.empty()) {
            report.text += fmt::format("{:<7}none: {}\n", name_of(backend), list.why_empty);
            report.json["unavailable"][std::string(name_of(backend))] = list.why_empty;
        }
        for (const DeviceInfo& device : list.devices) {
            const bool is_default = backend == chosen.backend && device.index == chosen.index;
            std::vector<std::string_view> strategies;
            for (const Accumulate strategy : strategies_of(device, Precision::single))
                strategies.push_back(name_of(strategy));
            report.text += fmt::format(
                "{:<7}{}  {}{}\n          {}\n          {}; {} precision; {}\n", name_of(backend),
                device.index, device.name, is_default ? " (the default)" : "", device.detail,
                in_bytes(device.memory), device.double_precision ? "single and double" : "single",
                fmt::join(strategies, ", "));
            report.json["devices"].push_back({{"backend", name_of(backend)},
                                              {"index", device.index},
                                              {"name", device.name},
                                              {"detail", device.detail},
                                              {"gpu", device.gpu},
                                              {"memory_bytes", device.memory},
                                              {"double_precision", device.double_precision},
                                              {"accumulate", strategies},
                                              {"default", is_default}});
        }
    }
    return report;
}

}  // namespace springtide::commands
