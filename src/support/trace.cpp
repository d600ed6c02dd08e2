#include "support/trace.hpp"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <mutex>
#include <system_error>
#include <utility>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <yoke/error.hpp>

namespace yoke::detail {
namespace {

using Json = nlohmann::json;

constexpr std::string_view ending = "\n]}\n";

}  // namespace

/// Events are written as they come, so that a long run takes no memory.
class Trace::File {
public:
    explicit File(const std::filesystem::path& path) : out_(path) {
        if (!out_) {
            throw ArgumentError(fmt::format("the trace (YOKE_TRACE) cannot be written to {}: {}",
                                            path.string(), std::generic_category().message(errno)));
        }
        out_ << R"({"displayTimeUnit": "ms", "traceEvents": [)";
    }

    /// One that is opened again goes on where it was, for as long as it exists.
    static std::shared_ptr<File> open(const std::filesystem::path& path) {
        static std::mutex mutex;
        static std::map<std::filesystem::path, std::shared_ptr<File>> files;
        const std::lock_guard lock(mutex);
        std::shared_ptr<File>& file = files[std::filesystem::absolute(path).lexically_normal()];
        std::error_code ignored;
        if (!file || !std::filesystem::exists(path, ignored)) file = std::make_shared<File>(path);
        return file;
    }

    std::size_t add_process(std::string_view name) {
        const std::lock_guard lock(mutex_);
        write({{"ph", "M"},
               {"name", "process_name"},
               {"pid", ++processes_},
               {"args", {{"name", name}}}});
        return processes_;
    }

    void record(std::size_t process, const Span& span) {
        const std::lock_guard lock(mutex_);
        const auto [entry, is_new] = rows_.try_emplace({process, span.row}, Row{rows_.size() + 1});
        Row& row = entry->second;
        if (is_new) {
            write({{"ph", "M"},
                   {"name", "thread_name"},
                   {"pid", process},
                   {"tid", row.id},
                   {"args", {{"name", span.row}}}});
        }
        // Starts are carried over from a device's clock, and viewers drop spans that overlap.
        const auto since_origin = std::chrono::nanoseconds(span.start - origin_).count();
        const std::int64_t start = std::max<std::int64_t>(since_origin, row.end + 1);
        row.end = start + static_cast<std::int64_t>(span.seconds * 1e9);
        Json arguments = Json::object();
        if (!span.unit.empty()) arguments[std::string(span.unit)] = span.amount;
        write({{"ph", "X"},
               {"cat", span.category},
               {"name", span.name},
               {"pid", process},
               {"tid", row.id},
               {"ts", static_cast<double>(start) / 1e3},
               {"dur", static_cast<double>(row.end - start) / 1e3},
               {"args", std::move(arguments)}});
    }

    bool save() {
        const std::lock_guard lock(mutex_);
        out_ << ending << std::flush;
        out_.seekp(-std::ssize(ending), std::ios::cur);
        return out_.good();
    }

private:
    struct Row {
        std::size_t id;
        std::int64_t end = 0;  ///< Of its latest span, in nanoseconds.
    };

    void write(const Json& event) {
        out_ << std::exchange(separator_, ",\n")
             << event.dump(-1, ' ', false, Json::error_handler_t::replace);
    }

    std::mutex mutex_;
    std::ofstream out_;
    std::string_view separator_ = "\n";
    Time origin_ = std::chrono::steady_clock::now();
    std::size_t processes_ = 0;
    std::map<std::pair<std::size_t, std::string>, Row> rows_;
};

Trace::Trace(const std::filesystem::path& path, const Devices& devices) {
    if (path.empty()) return;
    file_ = File::open(path);
    processes_[nullptr] = file_->add_process("host");
    for (const auto& [key, name] : devices) processes_[key] = file_->add_process(name);
}

void Trace::record(const Span& span) const {
    if (file_) file_->record(processes_.at(span.device), span);
}

bool Trace::save() const {
    return !file_ || file_->save();
}

}  // namespace yoke::detail
