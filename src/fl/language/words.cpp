#include "fl/language/words.hpp"

#include <algorithm>

namespace yoke::fl::detail {

bool is_name_character(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

std::string_view skip_blanks(std::string_view text) {
    return text.substr(std::min(text.size(), text.find_first_not_of(blanks)));
}

std::string_view without_comment(std::string_view text) {
    return text.substr(0, text.find('#'));
}

Words split_words(std::string_view text) {
    Words words;
    for (text = skip_blanks(text); !text.empty();
         text = skip_blanks(text.substr(words.back().size()))) {
        words.push_back(text.substr(0, text.find_first_of(blanks)));
    }
    return words;
}

Words split_declaration(std::string_view text) {
    Words words;
    for (text = skip_blanks(text); !text.empty() && text[0] != '#';
         text = skip_blanks(text.substr(words.back().size()))) {
        std::size_t size = 1;
        if (text[0] == '"') {
            size = std::min(text.size(), text.find('"', 1)) + 1;
        } else if (text[0] != ':') {
            size = text.find_first_of(" \t\v\f:#");
        }
        words.push_back(text.substr(0, size));
    }
    return words;
}

}  // namespace yoke::fl::detail
