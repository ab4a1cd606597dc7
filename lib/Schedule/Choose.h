//===- Choose.h - What the chooser's files share --------------------------===//

#ifndef MCEMM_LIB_SCHEDULE_CHOOSE_H
#define MCEMM_LIB_SCHEDULE_CHOOSE_H

#include "mcemm/Schedule/UnitModel.h"

namespace mcemm::gemm {

/// The part of `checkRequest` that is about its ranges.
llvm::Error checkRanges(llvm::ArrayRef<RangeRequest> ranges);

/// The part of `checkSchedule` that is about size, for one that takes `used`.
llvm::Error checkLimits(const Schedule &schedule, const Resources &used,
                        const Problem &problem, const Target &target);

/// The registers of a thread that holds so many bytes of tiles.
int64_t countRegisters(double bytes);

/// How far `schedule`, which takes `used`, is over the limits on size that
/// `checkSchedule` enforces; 0 if it is within them.
double measureExcess(const Schedule &schedule, const Resources &used,
                     const Problem &problem, const Target &target);

/// Whether `schedule` is well within the limits on registers and code size.
bool isModest(const Schedule &schedule, const Problem &problem,
              const Target &target);

/// Whether `field` is an EXTRA that the units which use it cannot do without.
inline bool isExtraInteger(const ScheduleField &field) {
  return field.kind == ScheduleField::Extra &&
         field.type == ScheduleField::Integer;
}

Unit chooseUnit(const Search &search);

/// The threadgroup memory for the table that an operand's codes index, if any.
int64_t getTableBytes(const Problem::Operand &operand, const Target &target);

/// A sentence for each decision, saying why.
std::vector<std::string> explain(const Schedule &schedule,
                                 const Search &search);

/// As `chooseSchedule`, for one schedule: it ignores ranges and the order of
/// sums.
llvm::Expected<Choice> chooseOne(const ScheduleRequest &request,
                                 const Problem &problem, const Target &target);

/// As `chooseOne`, but a refusal does not say what would work.
llvm::Expected<Choice> completeRequest(const ScheduleRequest &request,
                                       const Problem &problem,
                                       const Target &target);

} // namespace mcemm::gemm

#endif // MCEMM_LIB_SCHEDULE_CHOOSE_H
