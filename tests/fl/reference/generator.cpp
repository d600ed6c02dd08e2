#include "generator.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "builtins.hpp"

namespace yoke::fl::reference {
namespace {

/// Writes one file. A function calls only later ones, or itself under a counter, so all end.
/// Each draw is ordered by a `<<` or a statement, so that every compiler makes the same script.
class Author {
public:
    Author(const KernelTable& kernel_table, Dice& shape, Dice& literals, std::size_t functions)
        : vocabulary_(&kernel_table), shape_(&shape), literals_(&literals) {
        for (std::size_t f = 0; f < functions; ++f) {
            const std::string name = std::string("F").append(std::to_string(f));
            const std::size_t roll = shape.below(6);
            callees_.push_back({name, roll == 0, roll == 1});
        }
    }

    void name_script(const std::filesystem::path& path) {
        out_ << "--define script Outside: " << path << '\n';
        callees_.push_back({.name = "Outside", .is_script = true});
    }

    std::string write(Size size, std::size_t main_length) {
        out_ << "--define texture a: " << shape_->pick({"rnd", "urnd"}) << '\n'
             << "--define array points: " << shape_->pick({"rnd", "urnd"}) << " 7\n"
             << "--define texture b: " << shape_->pick({"empty", "rnd"}) << '\n'
             << "--define array sheet: rnd " << size.bytes() + 3 << '\n'
             << "--define array order: empty 4\n"
             << "Main:\n  gdef x 0.3\n  gdef y 1.25\n  gdef k 2.7\n";
        statements(main_length);
        while (!callees_.empty()) {
            const Callee callee = callees_.front();
            callees_.erase(callees_.begin());
            if (!callee.is_script) function(callee);
        }
        return out_.str();
    }

private:
    struct Callee {
        std::string name;
        bool is_once = false;
        bool is_loop = false;
        bool is_script = false;
    };

    void function(const Callee& callee) {
        const std::string& name = callee.name;
        out_ << name << (callee.is_once ? ": static once\n" : ":\n");
        // As an argument it starts on zeros, which would hide most faults.
        if (!shape_->one_in(4))
            out_ << "  " << shape_->pick({"Add_t in", "Add_t a", "urnd", "setactive a 0 1 2 3"})
                 << '\n';
        if (callee.is_loop) {
            out_ << "  gdef " << name << "_turn 0\n  jmp " << name << "_again\n"
                 << name << "_again:\n";
        }
        statements(1 + shape_->below(3));
        if (callee.is_loop) {
            out_ << "  inc " << name << "_turn\n  blt " << name << "_turn " << 2 + shape_->below(2)
                 << ' ' << name << "_again\n";
        }
    }

    void statements(std::size_t count) {
        for (std::size_t i = 0; i < count; ++i) {
            out_ << "  ";
            const std::size_t roll = shape_->below(20);
            if (roll < 10) {
                kernel();
            } else if (roll < 13) {
                out_ << "setactive " << (shape_->one_in(2) ? "" : texture()) << ' '
                     << shape_->pick(vocabulary_->masks);
            } else if (roll < 15) {
                jump();
            } else if (roll < 16) {
                out_ << "arrange " << shape_->pick(vocabulary_->arrangements);
            } else if (roll < 17) {
                out_ << shape_->pick({"rnd", "urnd"}) << shape_->pick({"", " a", " b"});
            } else {
                bookkeeping();
            }
            out_ << '\n';
        }
    }

    void kernel() {
        const std::string name = shape_->pick(vocabulary_->builtins);
        std::vector<std::string> signatures;
        for (const Builtin& builtin : builtins())
            if (builtin.name == name) signatures.push_back(builtin.signature);
        out_ << name;
        for (const char letter : shape_->pick(signatures)) out_ << ' ' << argument(letter);
    }

    std::string argument(char letter) {
        if (letter == 't') return shape_->one_in(10) ? "sheet" : texture();
        if (letter == 'a') return "points";
        if (letter == 'n' && shape_->one_in(2)) return "~points";
        if (letter == 'v' && shape_->one_in(5))
            return shape_->pick({"x", "y", "x", "y", "points[k]", "points[order[1]]", "~order"});
        return literals_->literal(letter);
    }

    std::string texture() {
        if (callees_.empty() || !shape_->one_in(3))
            return shape_->pick({"in", "a", "b", "current"});
        return callees_[shape_->below(callees_.size())].name;
    }

    void jump() {
        if (callees_.empty()) return kernel();
        const Callee& callee = callees_[shape_->below(callees_.size())];
        if (callee.is_once) return kernel();
        if (shape_->one_in(2)) {
            out_ << "jmp " << callee.name;
            return;
        }
        out_ << shape_->pick({"blt ", "ble ", "bgt ", "bge "}) << shape_->pick({"x", "y", "unset"})
             << shape_->pick({" 0 ", " 0.3 ", " 1.25 ", " x ", " order[k] "}) << callee.name;
    }

    /// No product or quotient here is a tie, which the language lets round either way.
    void bookkeeping() {
        out_ << shape_->pick({"def x 0.75", "def y x", "gdef x -0.2", "def y order[1]", "inc x 0.1",
                              "inc y", "dec y x 0.05", "dec x", "multiply x 0.4 2", "divide y 3",
                              "arrset order 1 k", "arrset points k 200.9", "arrset sheet 2 ~points",
                              "print at x y points[k]"});
    }

    const KernelTable* vocabulary_;
    Dice* shape_;
    Dice* literals_;
    std::vector<Callee> callees_;  ///< Those that the function being written may use.
    std::ostringstream out_;
};

}  // namespace

std::string Dice::literal(char letter) {
    if (letter == 'o') return pick({"0", "1", "2", "2.5", "3", "3.5", "5", "7", "30"});
    if (letter == 'n') return pick({"0", "1", "2.5", "4", "12"});
    if (letter == 'i')
        return pick({"0", "7", "-1", "-90001", "2147483647", "-2147483648", "31337"});
    if (one_in(6)) {
        return pick({"0", "0", "1", "-1", "-0.4", "-7.5", "0.000000001", "255", "256", "1000.5",
                     "8421505", "-8421505", "2147483648", "9000000000", "-9000000000"});
    }
    if (one_in(4)) return pick({".5", "0.25", "1", "1.5", "2", "2.75", "3", "6"});
    return std::string("0.").append(std::to_string(1000 + below(1000)), 1);
}

Image Dice::image(Size size) {
    Image image{size, Bytes(size.bytes())};
    for (std::uint8_t& byte : image.rgba)
        byte = static_cast<std::uint8_t>(one_in(16) ? 255 * below(2) : below(256));
    return image;
}

KernelTable KernelTable::whole() {
    KernelTable kernel_table{
        {},
        {"0 1 2 3", "0 1 2 3", "0 1 2", "3 1", "0", "1", "k", "2.5 0.5", "3", ""},
        {"2 1 0", "1 1", "3 2 1 0", "k 0 0 1", "3"}};
    for (const Builtin& builtin : reference::builtins())
        kernel_table.builtins.push_back(builtin.name);
    // These end a fused run, and would otherwise be rare.
    for (int copy = 0; copy < 4; ++copy)
        for (const char* name : {"blur_x", "blur_xy", "crop", "smooth", "perlin", "worley"})
            kernel_table.builtins.emplace_back(name);
    return kernel_table;
}

KernelTable KernelTable::small() {
    return {{"Add_t", "Add_t", "Mul_v", "Mul_v", "Mix_tv", "blur_xy", "perlin"},
            {"0 1 2 3", "k 1"},
            {"k 0 0 1"}};
}

std::string random_script(const KernelTable& kernel_table, const Recipe& recipe,
                          const std::filesystem::path& folder) {
    Dice shape(recipe.shape);
    Dice literals(recipe.literals);
    Author author(kernel_table, shape, literals, 3);
    if (shape.one_in(3)) {
        const std::filesystem::path path = folder / "outside.fl";
        std::ofstream(path) << Author(kernel_table, shape, literals, 1).write(recipe.size, 3);
        author.name_script(path);
    }
    return author.write(recipe.size, 8 + shape.below(12));
}

}  // namespace yoke::fl::reference
