#include "io/python_literal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

namespace yoke::io {
namespace {

using Kind = PythonLiteral::Kind;

constexpr int max_depth = 32;

class Parser {
public:
    explicit Parser(std::string_view text) : text_(text) {}

    PythonLiteral parse_all() {
        PythonLiteral literal = parse(0);
        skip_spaces();
        if (position_ != text_.size()) fail_expecting("the end");
        return literal;
    }

private:
    PythonLiteral parse(int depth) {
        if (depth > max_depth) {
            throw std::invalid_argument(fmt::format("it nests more than {} deep", max_depth));
        }
        skip_spaces();
        const std::size_t start = position_;
        PythonLiteral literal;
        if (take('{')) {
            literal = parse_items(Kind::dict, '}', depth);
        } else if (take('[')) {
            literal = parse_items(Kind::sequence, ']', depth);
        } else if (take('(')) {
            literal = parse_items(Kind::sequence, ')', depth);
        } else if (take('\'') || take('"')) {
            literal.kind = Kind::string;
            skip_past_quote(text_[start]);
        } else {
            position_ = std::min(text_.find_first_of(" \t\r\n,:)]}", start), text_.size());
            if (position_ == start) fail_expecting("a value");
        }
        literal.source = text_.substr(start, position_ - start);
        return literal;
    }

    PythonLiteral parse_items(Kind kind, char closing, int depth) {
        PythonLiteral container;
        container.kind = kind;
        while (!take(closing)) {
            container.items.push_back(parse(depth + 1));
            if (kind == Kind::dict) {
                expect(':');
                container.items.push_back(parse(depth + 1));
            }
            if (!take(',')) {
                expect(closing);
                break;
            }
        }
        return container;
    }

    void skip_past_quote(char quote) {
        while (position_ < text_.size() && text_[position_] != quote) {
            position_ += text_[position_] == '\\' ? 2 : 1;
        }
        expect(quote);
    }

    void skip_spaces() {
        position_ = std::min(text_.find_first_not_of(" \t\r\n", position_), text_.size());
    }

    bool take(char wanted) {
        skip_spaces();
        if (!text_.substr(position_).starts_with(wanted)) return false;
        ++position_;
        return true;
    }

    void expect(char wanted) {
        if (!take(wanted)) fail_expecting(std::string_view(&wanted, 1));
    }

    [[noreturn]] void fail_expecting(std::string_view wanted) const {
        throw std::invalid_argument(fmt::format("expected {} at byte {}", wanted, position_));
    }

    std::string_view text_;
    std::size_t position_ = 0;
};

}  // namespace

PythonLiteral parse_python_literal(std::string_view text) {
    return Parser(text).parse_all();
}

}  // namespace yoke::io
