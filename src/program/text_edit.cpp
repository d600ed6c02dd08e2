#include "program/text_edit.hpp"

#include <algorithm>

namespace yoke::detail {

std::string apply_edits(std::string_view text, std::vector<TextEdit> edits) {
    std::ranges::stable_sort(edits, {}, &TextEdit::begin);
    std::string result;
    std::size_t copied = 0;
    for (const TextEdit& edit : edits) {
        result += text.substr(copied, edit.begin - copied);
        result += edit.text;
        result.append(std::ranges::count(text.substr(edit.begin, edit.end - edit.begin), '\n'),
                      '\n');
        copied = edit.end;
    }
    result += text.substr(copied);
    return result;
}

}  // namespace yoke::detail
