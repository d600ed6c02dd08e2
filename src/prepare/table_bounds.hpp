#pragma once

// Narrows a cut's footprints by what the launch's index tables hold.

#include <span>

#include "prepare/cut_choice.hpp"

namespace yoke::detail {

/// Says which uses are tables and which they index, if reading the tables could be worth it.
void mark_tables(const PreparedLaunch& launch, const ArgumentsByUse& by_use, Cut& cut);

/// Gives each indexed use of a marked cut a RegionTable. One whose units then keep apart is no
/// longer blocked or merged. It changes nothing if some use would stay blocked.
void bound_by_tables(const PreparedLaunch& launch, std::span<const ArgumentValue> argument_values,
                     std::span<const TableContents> tables, Cut& cut);

}  // namespace yoke::detail
