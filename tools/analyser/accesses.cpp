#include "accesses.hpp"

#include <string>
#include <utility>

#include "effects.hpp"
#include "images.hpp"
#include "limits.hpp"

namespace yoke::analyser {
namespace {

using llvm::dyn_cast;
using llvm::isa;

class Collector {
public:
    Collector(Pointers& pointers, Translator& translator, Nodes& nodes)
        : pointers_(pointers), translator_(translator), nodes_(nodes) {}

    void visit(const llvm::Instruction& instruction) {
        for (const llvm::Use& operand : instruction.operands()) {
            if (image_axes(*operand) != 0) touch_image(instruction, operand);
        }
        if (derives_pointer(instruction) || is_image_builtin(instruction)) return;
        const auto* call = dyn_cast<llvm::CallInst>(&instruction);
        for (const llvm::Use& operand : call ? call->args() : instruction.operands()) {
            if (!operand->getType()->isPointerTy()) continue;
            if (const auto effect = effect_through(operand)) {
                touch(instruction, *operand, *effect);
            } else {
                escape(instruction, pointers_.origins(*operand));
            }
        }
    }

    std::vector<Site> finish() && {
        if (untraced_global_write_ && leaks_.empty()) {
            throw Unsupported(place_of(*untraced_global_write_),
                              "the pointer that is written through comes from no parameter");
        }
        for (const std::size_t leak : leaks_) sites_[leak].access.writes = may_write_untraced_;
        return std::move(sites_);
    }

private:
    void touch(const llvm::Instruction& instruction, const llvm::Value& pointer,
               const Effect& effect) {
        const Origins& origins = pointers_.origins(pointer);
        if (effect.writes && origins.untraced) {
            may_write_untraced_ = true;
            if (pointer.getType()->getPointerAddressSpace() == global_space) {
                untraced_global_write_ = &instruction;
            }
        }
        if (origins.arrays.empty() || (!effect.reads && !effect.writes)) return;
        const Block block = instruction.getParent();
        const Guard guard = translator_.guard(block);
        if (guard.node == Nodes::never) return;

        // An offset is from the start of whichever array the pointer is in, so it serves for each.
        const NodeId offset = offset_of(pointer, effect);
        const bool certain = origins.only_array().has_value();
        const bool surely = certain && effect.complete;
        for (const unsigned array : origins.arrays) {
            Site& site = add(instruction, array);
            site.plain = surely && effect.reads != effect.writes && !effect.count;
            detail::Access& access = site.access;
            access.reads = effect.reads;
            access.writes = effect.writes;
            access.offset = offset;
            access.size = effect.size;
            access.guard = guard.node;
            access.exact = surely && guard.exact && !translator_.uses_finished_loop(offset, block);
            access.certain = certain;
            access.reduction = effect.reduction;
            access.scalar = effect.scalar;
            if (!certain) access.note = "the pointer may point into this array or elsewhere";
        }
    }

    void touch_image(const llvm::Instruction& instruction, const llvm::Use& image) {
        const ImageUse use = use_of_image(image, translator_, nodes_);
        const Block block = instruction.getParent();
        // An image that is not followed may be used later, on any path.
        const Guard guard = use.is_understood ? translator_.guard(block) : Guard{};
        if ((!use.reads && !use.writes) || guard.node == Nodes::never) return;
        Site& site = add(instruction, llvm::cast<llvm::Argument>(*image).getArgNo());
        site.plain = use.is_understood && use.writes;
        for (const NodeId way_out : use.ways_out)
            site.condition = nodes_.both(site.condition, nodes_.invert(way_out));
        detail::Access& access = site.access;
        access.reads = use.reads;
        access.writes = use.writes;
        access.offset = use.offset;
        access.sampling = use.sampling;
        access.guard = nodes_.both(guard.node, site.condition);
        access.exact =
            site.plain && guard.exact && !translator_.uses_finished_loop(use.offset, block);
        access.certain = use.is_understood;
        access.scalar = use.scalar;
        if (!use.is_understood) access.note = "the image is used in a way that is not analysed";

        detail::Access stray = access;
        stray.offset = nodes_.constant(64, -1);
        stray.size = 1;
        for (const NodeId way_out : use.ways_out) {
            stray.guard = nodes_.both(guard.node, way_out);
            if (stray.guard != Nodes::never) add(instruction, stray.parameter).access = stray;
        }
    }

    NodeId offset_of(const llvm::Value& pointer, const Effect& effect) {
        const auto wide = [&](const llvm::Value* number, std::int64_t otherwise) {
            if (!number) return nodes_.constant(64, otherwise);
            if (node_bits(*number->getType()) == 0) return nodes_.unknown(64);
            return nodes_.resize(translator_.value({number}), 64, /*is_signed=*/false);
        };
        NodeId element = wide(effect.index, 0);
        if (effect.count) {
            const NodeId each = nodes_.below(wide(effect.count, 1));
            element = nodes_.add(element, nodes_.mul(each, wide(effect.stride, 1)));
        }
        const NodeId start = translator_.value({&pointer});
        return nodes_.add(start, nodes_.scale(element, effect.size));
    }

    void escape(const llvm::Instruction& instruction, const Origins& origins) {
        if (const auto* comparison = dyn_cast<llvm::ICmpInst>(&instruction)) {
            if (pointers_.within_one_array(*comparison)) return;
            // The library passes one buffer for all arrays that are never touched.
            for (const unsigned array : origins.arrays) {
                add_read_of_anywhere(instruction, array,
                                     "the pointer is compared with null or another array")
                    .offset = nodes_.constant(64, 0);
            }
        } else if (isa<llvm::StoreInst>(instruction)) {
            leak(instruction, origins, "the pointer is stored in memory");
        } else if (isa<llvm::PtrToIntInst>(instruction)) {
            leak(instruction, origins, "the pointer is cast to an integer");
        } else if (const auto* call = dyn_cast<llvm::CallInst>(&instruction)) {
            const auto builtin = called_builtin(*call);
            const std::string name =
                builtin ? std::string(builtin->name) : call->getCalledFunction()->getName().str();
            pass_to_unknown_code(instruction, origins, "the pointer is passed to " + name + "()",
                                 name != "printf");
        } else {
            pass_to_unknown_code(instruction, origins,
                                 "the pointer is used in a way that is not analysed", true);
        }
    }

    /// The pointer can come back as any untraced one.
    void leak(const llvm::Instruction& instruction, const Origins& origins,
              const std::string& note) {
        for (const unsigned array : origins.arrays) {
            leaks_.push_back(sites_.size());
            add_read_of_anywhere(instruction, array, note);
        }
    }

    /// The pointer goes to code that is not analysed, which may follow it to leaked ones.
    void pass_to_unknown_code(const llvm::Instruction& instruction, const Origins& origins,
                              const std::string& note, bool may_write) {
        may_write_untraced_ |= may_write;
        for (const unsigned array : origins.arrays) {
            add_read_of_anywhere(instruction, array, note).writes = may_write;
        }
    }

    /// A read of anywhere by any item, since an escaped pointer may be used later, or by another.
    detail::Access& add_read_of_anywhere(const llvm::Instruction& instruction, unsigned array,
                                         const std::string& note) {
        detail::Access& access = add(instruction, array).access;
        access.reads = true;
        access.offset = nodes_.unknown(64);
        access.size = 1;
        access.guard = Nodes::always;
        access.certain = false;
        access.note = note;
        return access;
    }

    Site& add(const llvm::Instruction& instruction, unsigned array) {
        Place place = place_of(instruction);
        if (sites_.size() == limits::accesses) {
            throw Unsupported(place, "there are too many accesses to analyse: over " +
                                         std::to_string(limits::accesses));
        }
        Site& site = sites_.emplace_back();
        site.instruction = &instruction;
        site.access.parameter = array;
        site.access.file = std::move(place.file);
        site.access.line = place.line;
        return site;
    }

    Pointers& pointers_;
    Translator& translator_;
    Nodes& nodes_;
    std::vector<Site> sites_;
    std::vector<std::size_t> leaks_;  ///< Positions in `sites_`.
    bool may_write_untraced_ = false;
    const llvm::Instruction* untraced_global_write_ = nullptr;
};

}  // namespace

std::vector<Site> find_accesses(const ControlFlow& flow, Pointers& pointers, Translator& translator,
                                Nodes& nodes) {
    Collector collector(pointers, translator, nodes);
    for (const Block block : flow.blocks()) {
        for (const llvm::Instruction& instruction : *block) collector.visit(instruction);
    }
    return std::move(collector).finish();
}

}  // namespace yoke::analyser
