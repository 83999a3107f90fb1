// The OpenCL 1.2 back end. The kernels are built from the embedded source on first use.
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <sstream>

#include "engine/base/errors.hpp"
#include "engine/base/swapped.hpp"
#include "engine/compute/backends.hpp"
#include "engine/compute/batch/row_device.hpp"
#include "engine/compute/opencl/calls.hpp"
#include "engine/compute/opencl/row_source.hpp"

namespace springtide {
namespace {

using opencl::check;
using opencl::check_release;
using opencl::make;
using opencl::text_of;
using opencl::value_of;

// A platform whose driver finds no device, or fails to look, is passed over.
std::vector<cl_device_id> all_devices() {
    cl_uint count = 0;
    if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
    std::vector<cl_platform_id> platforms(count);
    check(clGetPlatformIDs(count, platforms.data(), nullptr), "listing platforms");
    std::vector<cl_device_id> devices;
    for (cl_platform_id platform : platforms) {
        if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS)
            continue;
        devices.resize(devices.size() + count);
        check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count,
                             devices.data() + devices.size() - count, nullptr),
              "listing devices");
    }
    return devices;
}

// The major compute capability of an NVIDIA GPU, whose compiler takes inline PTX, or else 0.
cl_uint nvidia_generation(cl_device_id device) {
    const std::string extensions = text_of(clGetDeviceInfo, device, cl_uint{CL_DEVICE_EXTENSIONS});
    if (extensions.find("cl_nv_device_attribute_query") == std::string::npos) return 0;
    return value_of<cl_uint>(clGetDeviceInfo, device,
                             cl_uint{CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV});
}

const char* maths_options(cl_device_id device, bool fast) {
    if (fast) return "-cl-mad-enable -cl-denorms-are-zero -DFAST_MATHS=1";
    const auto abilities =
        value_of<cl_device_fp_config>(clGetDeviceInfo, device, cl_uint{CL_DEVICE_SINGLE_FP_CONFIG});
    return (abilities & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0
               ? "-cl-fp32-correctly-rounded-divide-sqrt -DFAST_MATHS=0"
               : "-DFAST_MATHS=0";
}

// The program must have been built with -cl-kernel-arg-info.
Signatures signatures_of(cl_program program) {
    Signatures signatures;
    std::istringstream names(text_of(clGetProgramInfo, program, cl_uint{CL_PROGRAM_KERNEL_NAMES}));
    for (std::string name; std::getline(names, name, ';');) {
        const auto owner =
            make("finding " + name, clReleaseKernel, clCreateKernel, program, name.c_str());
        cl_kernel kernel = owner.get();
        const auto count = value_of<cl_uint>(clGetKernelInfo, kernel, cl_uint{CL_KERNEL_NUM_ARGS});
        for (cl_uint k = 0; k < count; ++k) {
            std::string type =
                text_of(clGetKernelArgInfo, kernel, k, cl_uint{CL_KERNEL_ARG_TYPE_NAME});
            const auto qualifiers = value_of<cl_kernel_arg_type_qualifier>(
                clGetKernelArgInfo, kernel, k, cl_uint{CL_KERNEL_ARG_TYPE_QUALIFIER});
            const bool is_buffer = type.ends_with('*');
            if (is_buffer)
                type.insert(0, (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0 ? "__global const "
                                                                            : "__global ");
            signatures[name].push_back(
                {type, text_of(clGetKernelArgInfo, kernel, k, cl_uint{CL_KERNEL_ARG_NAME}),
                 is_buffer, (qualifiers & CL_KERNEL_ARG_TYPE_RESTRICT) != 0});
        }
    }
    return signatures;
}

class OpenClDevice final : public ComputeDevice, public RowDevice {
  public:
    OpenClDevice(const DeviceInfo& info, const ComputeOptions& options)
        : ComputeDevice(info),
          options_(options),
          device_(all_devices().at(std::size_t(info.index))),
          context_(make("opening the device", clReleaseContext, clCreateContext, nullptr, 1U,
                        &device_, nullptr, nullptr)),
          queue_(make_queue()) {}

    ~OpenClDevice() override {
        check_release(clFinish(queue_.get()));
        for (const auto& [lane, queue] : lanes_) check_release(clFinish(queue.get()));
    }

    Memory allocate_pinned(std::size_t bytes) override {
        const auto buffer =
            make("allocating pinned memory", clReleaseMemObject, clCreateBuffer, context_.get(),
                 cl_mem_flags{CL_MEM_ALLOC_HOST_PTR}, bytes, nullptr);
        cl_int result = CL_SUCCESS;
        void* const mapped =
            clEnqueueMapBuffer(queue_.get(), buffer.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                               bytes, 0, nullptr, nullptr, &result);
        check(result, "mapping pinned memory");
        return {mapped, [buffer, queue = queue_](void* pointer) {
                    check_release(clEnqueueUnmapMemObject(queue.get(), buffer.get(), pointer, 0,
                                                          nullptr, nullptr));
                    check_release(clFinish(queue.get()));
                }};
    }

    void queue_upload(void* to, std::size_t offset, const void* from, std::size_t bytes) override {
        check(clEnqueueWriteBuffer(queue_.get(), static_cast<cl_mem>(to), CL_FALSE, offset, bytes,
                                   from, 0, nullptr, nullptr),
              "uploading");
    }

    void queue_download(void* to, const void* from, std::size_t offset,
                        std::size_t bytes) override {
        check(clEnqueueReadBuffer(queue_.get(), static_cast<cl_mem>(const_cast<void*>(from)),
                                  CL_FALSE, offset, bytes, to, 0, nullptr, nullptr),
              "downloading");
    }

    void finish() override { check(clFinish(queue_.get()), "running kernels"); }

    void in_lane(int lane, const std::function<void()>& work) override {
        if (!lanes_.contains(lane)) lanes_.emplace(lane, make_queue());
        with_swapped(queue_, lanes_[lane], work);
        check(clFlush(lanes_[lane].get()), "starting a queue");
    }

    const void* find_kernel(const kernels::Program& source, std::string_view name,
                            Precision precision) override {
        cl_program built = program(source.opencl_source, precision);
        Found& found = found_[{built, std::string(name)}];
        if (found.kernel) return &found;
        found.name = name;
        found.kernel = make("finding " + found.name, clReleaseKernel, clCreateKernel, built,
                            found.name.c_str());
        const std::size_t required = value_of<std::array<std::size_t, 3>>(
            clGetKernelWorkGroupInfo, found.kernel.get(), device_,
            cl_uint{CL_KERNEL_COMPILE_WORK_GROUP_SIZE})[0];
        found.group_size =
            required > 0
                ? required
                : std::min<std::size_t>(
                      128, value_of<std::size_t>(clGetKernelWorkGroupInfo, found.kernel.get(),
                                                 device_, cl_uint{CL_KERNEL_WORK_GROUP_SIZE}));
        return &found;
    }

    [[nodiscard]] bool lacks_tuned_kernels() const override { return tuned_refused_; }

    [[nodiscard]] std::uintptr_t origin_of(void* /*arena*/) const override { return 0; }

    RowKernel find_in_rows(const kernels::Program& source, std::string_view name,
                           Precision precision) override {
        std::string& batched = sources_in_rows_[{source.opencl_source, precision}];
        if (batched.empty()) {
            const std::string heads = source_of_signatures(source.opencl_source);
            const auto built = build_best(heads.c_str(), precision, "-cl-kernel-arg-info");
            batched = source_in_rows(source.opencl_source, signatures_of(built.get()));
        }
        return in_rows(batched.c_str(), name, precision);
    }
    RowKernel find_mover() override {
        return in_rows(mover_source, "move_in_rows", Precision::single);
    }

    void queue_rows(const void* handle, const RowLaunch& launch) override {
        const std::array<Argument, 5> arguments{{{&launch.inbox, sizeof(cl_mem)},
                                                 {&launch.first, sizeof launch.first},
                                                 {&launch.stride, sizeof launch.stride},
                                                 {&launch.arena, sizeof(cl_mem)},
                                                 {&launch.outbox, sizeof(cl_mem)}}};
        start(*static_cast<const Found*>(handle), launch.groups, launch.rows, arguments);
    }

  private:
    RowKernel in_rows(const char* source, std::string_view name, Precision precision) {
        const void* const handle = find_kernel({source, {}, {}}, name, precision);
        return {handle, static_cast<const Found*>(handle)->group_size};
    }

    std::shared_ptr<_cl_command_queue> make_queue() {
        return make("making a queue", clReleaseCommandQueue, clCreateCommandQueue, context_.get(),
                    device_, cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE});
    }

    struct Found {
        std::string name;
        std::shared_ptr<_cl_kernel> kernel;
        std::size_t group_size = 0;
    };

    // It is null if the driver refuses tuned kernels. If it refuses the portable ones, this throws.
    std::shared_ptr<_cl_program> build(const char* source, Precision precision, bool tuned,
                                       const char* more_options) {
        auto program = make("loading the kernels", clReleaseProgram, clCreateProgramWithSource,
                            context_.get(), 1U, &source, nullptr);
        const std::string options = fmt::format(
            "-cl-std=CL1.2 -w {} -DDOUBLE_PRECISION={} -DTUNED={} -DNVIDIA={} {}",
            maths_options(device_, options_.fast_maths), int(precision == Precision::double_),
            int(tuned), nvidia_generation(device_), more_options);
        const cl_int result =
            clBuildProgram(program.get(), 1, &device_, options.c_str(), nullptr, nullptr);
        if (result != CL_SUCCESS && tuned) return nullptr;
        if (result == CL_BUILD_PROGRAM_FAILURE) {
            throw RunError("OpenCL could not build the kernels:\n" +
                           text_of(clGetProgramBuildInfo, program.get(), device_,
                                   cl_uint{CL_PROGRAM_BUILD_LOG}));
        }
        check(result, "building the kernels");
        return program;
    }

    std::shared_ptr<_cl_program> build_best(const char* source, Precision precision,
                                            const char* more_options = "") {
        auto built = build(source, precision, options_.tuned && !tuned_refused_, more_options);
        if (built) return built;
        built = build(source, precision, false, more_options);
        tuned_refused_ = true;
        std::fputs(
            "warning: this OpenCL driver cannot build the tuned kernels, so the portable ones run, "
            "which are slower.\n",
            stderr);
        return built;
    }

    cl_program program(const char* source, Precision precision) {
        std::shared_ptr<_cl_program>& built = programs_[{source, precision}];
        if (!built) built = build_best(source, precision);
        return built.get();
    }

    Memory allocate_raw(std::size_t bytes) override {
        cl_int result = CL_SUCCESS;
        cl_mem buffer = clCreateBuffer(context_.get(), CL_MEM_READ_WRITE, bytes, nullptr, &result);
        check(result, fmt::format("allocating {:.3g} GB", double(bytes) / 1e9));
        return {buffer,
                [](void* owned) { check_release(clReleaseMemObject(static_cast<cl_mem>(owned))); }};
    }

    void queue_clear(void* memory, std::size_t bytes) override {
        const cl_uint zero = 0;
        check(clEnqueueFillBuffer(queue_.get(), static_cast<cl_mem>(memory), &zero,
                                  bytes % 4 == 0 ? 4 : 1, 0, bytes, 0, nullptr, timed_event_),
              "clearing memory");
    }

    void queue_kernel(const void* kernel, Launch launch, std::span<Argument> arguments) override {
        const Found& found = *static_cast<const Found*>(kernel);
        const std::array<cl_uint, 2> work{0, launch.items};
        arguments[0] = {work.data(), sizeof work};
        start(found, (launch.threads() + found.group_size - 1) / found.group_size, 1, arguments);
    }

    void start(const Found& found, std::size_t groups, std::size_t rows,
               std::span<const Argument> arguments) {
        cl_int result = CL_SUCCESS;
        for (cl_uint k = 0; k < arguments.size() && result == CL_SUCCESS; ++k) {
            result = clSetKernelArg(found.kernel.get(), k, arguments[k].size, arguments[k].value);
        }
        const std::array<std::size_t, 2> threads{groups * found.group_size, rows};
        const std::array<std::size_t, 2> group{found.group_size, 1};
        if (result == CL_SUCCESS) {
            result =
                clEnqueueNDRangeKernel(queue_.get(), found.kernel.get(), rows > 1 ? 2 : 1, nullptr,
                                       threads.data(), group.data(), 0, nullptr, timed_event_);
        }
        if (result != CL_SUCCESS) check(result, "launching " + found.name);
    }

    double time(const std::function<void()>& queue) override {
        timed_event_ = &last_event_;
        queue();
        timed_event_ = nullptr;
        const std::shared_ptr<_cl_event> event(
            last_event_, [](cl_event owned) { check_release(clReleaseEvent(owned)); });
        finish();
        const auto nanoseconds = [&](cl_uint which) {
            return value_of<cl_ulong>(clGetEventProfilingInfo, event.get(), which);
        };
        return double(nanoseconds(CL_PROFILING_COMMAND_END) -
                      nanoseconds(CL_PROFILING_COMMAND_START)) /
               1e9;
    }

    ComputeOptions options_;
    std::atomic<bool> tuned_refused_ = false;
    cl_device_id device_;
    std::shared_ptr<_cl_context> context_;
    std::shared_ptr<_cl_command_queue> queue_;
    std::map<int, std::shared_ptr<_cl_command_queue>> lanes_;
    std::map<std::pair<const char*, Precision>, std::shared_ptr<_cl_program>> programs_;
    std::map<std::pair<cl_program, std::string>, Found> found_;
    std::map<std::pair<std::string, Precision>, std::string> sources_in_rows_;
    cl_event last_event_ = nullptr;
    cl_event* timed_event_ = nullptr;  // Set while the work being queued is timed.
};

std::string uuid_of(cl_device_id device, const std::string& extensions) {
    constexpr cl_uint device_uuid = 0x106A;  // CL_DEVICE_UUID_KHR
    if (extensions.find("cl_khr_device_uuid") == std::string::npos) return "";
    const auto bytes = value_of<std::array<char, 16>>(clGetDeviceInfo, device, device_uuid);
    return {bytes.begin(), bytes.end()};
}

}  // namespace

DeviceList list_opencl_devices() {
    DeviceList list{{}, "no OpenCL platform has a device"};
    for (cl_device_id device : all_devices()) {
        const auto text = [&](cl_uint which) { return text_of(clGetDeviceInfo, device, which); };
        const auto number = [&](cl_uint which) {
            return value_of<cl_ulong>(clGetDeviceInfo, device, which);
        };
        const std::string extensions = text(CL_DEVICE_EXTENSIONS);
        list.devices.push_back(
            {.backend = Backend::opencl,
             .index = int(list.devices.size()),
             .name = text(CL_DEVICE_NAME),
             .detail = text(CL_DEVICE_VERSION),
             .uuid = uuid_of(device, extensions),
             .memory = number(CL_DEVICE_GLOBAL_MEM_SIZE),
             .units = int(
                 value_of<cl_uint>(clGetDeviceInfo, device, cl_uint{CL_DEVICE_MAX_COMPUTE_UNITS})),
             .clock = 1e6 * value_of<cl_uint>(clGetDeviceInfo, device,
                                              cl_uint{CL_DEVICE_MAX_CLOCK_FREQUENCY}),
             .nvidia = 10 * int(nvidia_generation(device)),
             .gpu = (number(CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0,
             .double_precision = extensions.find("cl_khr_fp64") != std::string::npos,
             .float_atomics = nvidia_generation(device) >= 6,
             .swaps_64_bits = extensions.find("cl_khr_int64_base_atomics") != std::string::npos});
    }
    return list;
}

std::unique_ptr<ComputeDevice> open_opencl_device(const DeviceInfo& info,
                                                  const ComputeOptions& options) {
    return std::make_unique<OpenClDevice>(info, options);
}

}  // namespace springtide
