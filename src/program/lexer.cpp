#include "program/lexer.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace yoke::detail {
namespace {

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

bool is_letter(char c) {
    constexpr unsigned char last_ascii = 0x7f;
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
           static_cast<unsigned char>(c) > last_ascii;
}

bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\v' || c == '\f' || c == '\r';
}

/// Reads characters with trigraphs replaced and line splices removed. Copy it to look ahead.
class Cursor {
public:
    explicit Cursor(std::string_view text) : text_(text) { skip_splices(); }

    [[nodiscard]] bool done() const { return position_ == text_.size(); }
    [[nodiscard]] std::size_t position() const { return position_; }
    /// Just past the last character taken, before any splice that follows it.
    [[nodiscard]] std::size_t taken_end() const { return taken_end_; }

    /// The end of the text reads as a newline.
    [[nodiscard]] char peek() const { return done() ? '\n' : current().first; }

    char take() {
        if (done()) return '\n';
        const auto [character, width] = current();
        position_ += width;
        taken_end_ = position_;
        skip_splices();
        return character;
    }

    /// Takes `expected` if it comes next.
    bool accept(std::string_view expected) {
        Cursor ahead = *this;
        for (const char character : expected) {
            if (ahead.take() != character) return false;
        }
        *this = ahead;
        return true;
    }

private:
    /// The next character and the bytes that spell it.
    [[nodiscard]] std::pair<char, std::size_t> current() const {
        constexpr std::string_view trigraph_ends = "=/'()!<>-";
        constexpr std::string_view trigraph_meanings = "#\\^[]|{}~";
        const char first = text_[position_];
        if (first == '?' && position_ + 2 < text_.size() && text_[position_ + 1] == '?') {
            const std::size_t index = trigraph_ends.find(text_[position_ + 2]);
            if (index != std::string_view::npos) return {trigraph_meanings[index], 3};
        }
        return {first, 1};
    }

    /// Compilers allow blanks between the backslash and the newline.
    void skip_splices() {
        while (peek() == '\\') {
            std::size_t next = position_ + current().second;
            while (next < text_.size() && is_blank(text_[next])) ++next;
            if (next == text_.size() || text_[next] != '\n') return;
            position_ = next + 1;
        }
    }

    std::string_view text_;
    std::size_t position_ = 0;
    std::size_t taken_end_ = 0;
};

/// Says whether the comment was closed.
bool skip_block_comment(Cursor& cursor) {
    while (!cursor.done()) {
        if (cursor.take() == '*' && cursor.accept("/")) return true;
    }
    return false;
}

/// Takes one of the Unicode spaces that pasted text brings along, which compilers read as blanks.
bool accept_wide_blank(Cursor& cursor) {
    static constexpr auto blanks = std::to_array<std::string_view>(
        {"\u00A0", "\u2002", "\u2003", "\u2007", "\u2009", "\u202F", "\u3000"});
    const char first = cursor.peek();
    return std::ranges::any_of(
        blanks, [&](std::string_view blank) { return first == blank[0] && cursor.accept(blank); });
}

std::string read_identifier(Cursor& cursor) {
    std::string text;
    while (is_letter(cursor.peek()) || is_digit(cursor.peek())) {
        if (Cursor ahead = cursor; accept_wide_blank(ahead)) break;
        text += cursor.take();
    }
    return text;
}

std::string read_number(Cursor& cursor) {
    std::string text(1, cursor.take());
    while (true) {
        const char next = cursor.peek();
        const bool signs_exponent = (next == '+' || next == '-') &&
                                    std::string_view("eEpP").find(text.back()) != std::string::npos;
        if (!is_letter(next) && !is_digit(next) && next != '.' && !signs_exponent) return text;
        text += cursor.take();
    }
}

std::string read_literal(Cursor& cursor, bool has_escapes) {
    std::string text(1, cursor.take());
    const char closer = text.front() == '<' ? '>' : text.front();
    while (cursor.peek() != '\n') {
        text += cursor.take();
        if (text.back() == closer) break;
        if (has_escapes && text.back() == '\\' && cursor.peek() != '\n') text += cursor.take();
    }
    return text;
}

std::string read_punctuator(Cursor& cursor) {
    using Spelling = std::pair<std::string_view, std::string_view>;
    static constexpr std::array spellings{
        Spelling{"##", "##"}, Spelling{"%:%:", "##"}, Spelling{"%:", "#"}, Spelling{"<%", "{"},
        Spelling{"%>", "}"},  Spelling{"<:", "["},    Spelling{":>", "]"}};
    for (const auto& [written, meaning] : spellings) {
        if (cursor.peek() == written.front() && cursor.accept(written)) return std::string(meaning);
    }
    return {cursor.take()};
}

bool expects_header_name(const Line& line) {
    const std::size_t count = line.tokens.size();
    if (count == 2) return line.directive() == "include";
    return count > 2 && line.word(count - 2) == "__has_include" && line.word(count - 1) == "(";
}

Token read_token(Cursor& cursor, const Line& line) {
    Token token;
    token.begin = cursor.position();
    const char first = cursor.peek();
    if (is_letter(first)) {
        token.kind = Token::Kind::identifier;
        token.text = read_identifier(cursor);
    } else if (is_digit(first)) {
        token.kind = Token::Kind::number;
        token.text = read_number(cursor);
    } else if (first == '"' || first == '\'' || (first == '<' && expects_header_name(line))) {
        token.kind = Token::Kind::literal;
        token.text = read_literal(cursor, !expects_header_name(line));
    } else {
        token.text = read_punctuator(cursor);
    }
    token.end = cursor.taken_end();
    return token;
}

/// Stops before the newline.
void read_tokens(Cursor& cursor, Line& line) {
    std::size_t after_token = std::string_view::npos;
    while (cursor.peek() != '\n') {
        if (is_blank(cursor.peek())) {
            cursor.take();
        } else if (cursor.accept("//")) {
            while (cursor.peek() != '\n') cursor.take();
        } else if (cursor.accept("/*")) {
            line.ends_in_comment = !skip_block_comment(cursor);
        } else if (!accept_wide_blank(cursor)) {
            Token token = read_token(cursor, line);
            token.follows_blank = token.begin != std::exchange(after_token, cursor.position());
            line.tokens.push_back(std::move(token));
        }
    }
}

}  // namespace

std::vector<Line> lex(std::string_view text) {
    std::vector<Line> lines;
    Cursor cursor(text);
    std::size_t begin = 0;
    std::size_t number = 1;
    while (!cursor.done()) {
        Line line;
        read_tokens(cursor, line);
        line.begin = begin;
        line.end = std::min(cursor.position() + 1, text.size());
        line.number = number;
        number += std::ranges::count(text.substr(begin, line.end - begin), '\n');
        line.next_number = number;
        begin = line.end;
        cursor.take();
        if (!line.tokens.empty() || line.ends_in_comment) lines.push_back(std::move(line));
    }
    return lines;
}

}  // namespace yoke::detail
