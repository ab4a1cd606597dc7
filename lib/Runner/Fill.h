//===- Fill.h - Making up valid contents for inputs -----------------------===//

#ifndef MCEMM_LIB_RUNNER_FILL_H
#define MCEMM_LIB_RUNNER_FILL_H

#include "Random.h"
#include "mcemm/Runner/Case.h"

namespace mcemm::runner {

/// Fills a view that is not complex.
using Filler = std::function<void(const View &, Data, Random &)>;

/// What most inputs get.
void fillRandomly(const View &view, Data data, Random &random);

Filler fillElements(std::function<double(Data, Random &)> make);

/// Fills each row with random bytes, and has `amend`, unless it is empty, make
/// each whole block of them valid.
Filler fillBlocks(uint64_t blockBytes,
                  std::function<void(uint8_t *block, Data, Random &)> amend);

/// Ascending from 0 to `rows`. With random data, which is what gets timed, the
/// groups are about even; with integers, a third are empty and the rest uneven.
Filler fillGroupOffsets(uint64_t rows);

} // namespace mcemm::runner

#endif // MCEMM_LIB_RUNNER_FILL_H
