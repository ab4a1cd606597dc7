//===- Planner.cpp - Choosing the cases that a kernel runs ----------------===//

#include "Planner.h"
#include "Solver.h"
#include "llvm/ADT/DenseSet.h"

using namespace llvm;
using namespace mcemm::manifest;
using namespace mcemm::runner;

/// A kernel that nothing describes still answers to --shape if it has M, N and
/// K.
static SmallVector<Problem, 1> getProducts(const Kernel &kernel,
                                           const Reference *reference) {
  if (reference)
    return reference->products;
  if (kernel.findParam("M") && kernel.findParam("N") && kernel.findParam("K"))
    return {Problem{Expr::param("M"), Expr::param("N"), Expr::param("K")}};
  return {};
}

static uint64_t getSetting(const Kernel &kernel, StringRef key,
                           int64_t otherwise, int64_t most = 4096) {
  std::optional<int64_t> value =
      kernel.config ? kernel.config->getInteger(key) : std::nullopt;
  return std::clamp<int64_t>(value.value_or(otherwise), 1, most);
}

/// The cases that find faults; docs/running.md lists them.
static SmallVector<Wish> getDefaultWishes(const Kernel &kernel) {
  uint64_t m = getSetting(kernel, "tileM", 64);
  uint64_t n = getSetting(kernel, "tileN", 64);
  uint64_t k = getSetting(kernel, "tileK", 16);
  uint64_t slices = getSetting(kernel, "splitK", 1);
  auto wish = [](Shape shape, Data data, uint64_t pad, uint64_t offset) {
    return Wish{shape, /*shapeIsExact=*/false, data, pad, offset};
  };
  SmallVector<Wish> wishes = {
      wish({1, 1, 1}, Data::Integers, 0, 0),
      wish({64, 64, 64}, Data::Random, 0, 0),
      wish({65, 63, 17}, Data::Integers, 3, 1),
      wish({130, 70, 0}, Data::Integers, 1, 0),
      wish({0, 9, 5}, Data::Integers, 0, 0),
      wish({2 * m + 3, 2 * n + 5, (3 + slices) * k + 7}, Data::Random, 5, 0),
      wish({2 * m - 1, n + 9, 2 * k - 1}, Data::Integers, 0, 0),
      wish({m + 9, n + n / 2, (2 + slices) * k}, Data::Integers, 0, 0)};
  wishes.back().alias = true;
  wishes.push_back(wish({m + 1, n + 1, 1}, Data::Integers, 0, 0));
  wishes.back().zeroBeta = true;
  if (any_of(kernel.buffers, [](const Buffer &buffer) {
        return buffer.access == Access::Read && buffer.strides.size() > 2 &&
               !buffer.strides[0].getParam().empty();
      }))
    for (unsigned first : {0, 1}) {
      wishes.push_back(wish({m + 1, n + 2, k + 3}, Data::Integers, 0, 0));
      wishes.back().firstBroadcast = first;
    }
  return wishes;
}

/// Gives each attention so many sequences, query heads for each key head, and
/// key heads, and a page more than they need.
static Wish withHeads(Wish wish, ArrayRef<Attention> attentions, uint64_t batch,
                      uint64_t group, uint64_t kvHeads) {
  for (const Attention &a : attentions) {
    wish.sizes.append(
        {{a.batch, batch}, {a.kvHeads, kvHeads}, {a.heads, a.kvHeads * group}});
    if (a.pageSize)
      wish.sizes.push_back({a.pages, a.batch * (a.keys / a.pageSize + 1) + 1});
  }
  return wish;
}

/// As `getDefaultWishes`, for attention.
static SmallVector<Wish> getAttentionWishes(const Reference &reference) {
  auto wish = [&](uint64_t queries, uint64_t keys, Data data, uint64_t pad,
                  std::array<uint64_t, 3> heads) {
    return withHeads({{queries, keys, 40}, false, data, pad, pad % 2},
                     reference.attentions, heads[0], heads[1], heads[2]);
  };
  SmallVector<Wish> wishes = {wish(1, 1, Data::Integers, 0, {1, 1, 1}),
                              wish(64, 64, Data::Random, 0, {1, 2, 1}),
                              wish(23, 83, Data::Integers, 3, {2, 3, 2}),
                              wish(70, 19, Data::Integers, 0, {1, 1, 2}),
                              wish(1, 333, Data::Integers, 1, {2, 4, 2}),
                              wish(3, 200, Data::Random, 0, {1, 3, 1}),
                              wish(5, 0, Data::Integers, 0, {1, 1, 1}),
                              wish(0, 9, Data::Integers, 0, {1, 1, 1})};
  // Blocks of codes that overlapped would not be valid.
  if (!reference.decodes) {
    wishes.push_back(wish(17, 21, Data::Integers, 0, {2, 2, 1}));
    wishes.back().firstBroadcast = 0;
  }
  return wishes;
}

/// Cases for the dispatches that only some sizes, or long strides, call for.
/// Each is to run only if it is the first to reach one.
static SmallVector<Wish> getDispatchWishes(const Kernel &kernel) {
  constexpr uint64_t kLongStride = 1 << 16;
  SmallVector<uint64_t> rows = {1, 3, 7, 13, 27, 67};
  if (const json::Array *ranges =
          kernel.config ? kernel.config->getArray("ranges") : nullptr)
    for (const json::Value &range : *ranges)
      if (const json::Object *keys = range.getAsObject())
        rows.push_back(keys->getInteger("maxM").value_or(1));
  SmallVector<Wish> wishes;
  // The kernels for a few rows take long steps of K.
  for (uint64_t m : rows)
    wishes.push_back({{m, 37, 2311}, false, Data::Integers, 1, 1});
  // A normalized row may be too long for threadgroup memory.
  wishes.push_back({{1, 37, 8209}, false, Data::Integers, 1, 1});
  // The last schedules are for more and more results, with a batch or without.
  for (Shape shape : {Shape{347, 341, 41}, {587, 569, 41}, {907, 905, 35}})
    wishes.push_back({shape, false, Data::Integers, 1, 1});
  // Only the first case to reach a dispatch runs, so the largest comes first.
  wishes.push_back({{131, 133, 135}, false, Data::Integers, kLongStride, 0});
  for (uint64_t m : rows)
    wishes.push_back({{m, 70, 75}, false, Data::Integers, kLongStride, 0});
  return wishes;
}

/// Adds the dispatches that have threadgroups in `theCase` to `reached`.
/// Returns whether any was new.
static bool reach(const Kernel &kernel, const Case &theCase,
                  DenseSet<const Dispatch *> &reached) {
  bool isNew = false;
  for (const Dispatch &dispatch : kernel.dispatches)
    if (none_of(dispatch.threadgroups, [&](const Expr &count) {
          return expectedToOptional(count.evaluate(theCase.sizes)) == 0U;
        }))
      isNew |= reached.insert(&dispatch).second;
  return isNew;
}

static SmallVector<Wish> getWishes(const Kernel &kernel,
                                   const Request &request) {
  SmallVector<Wish> shapes;
  for (const Shape &shape : request.shapes)
    shapes.push_back({shape, /*shapeIsExact=*/true});
  if (shapes.empty() && request.forTiming)
    shapes.push_back({{getSetting(kernel, "hintM", 1024, INT32_MAX),
                       getSetting(kernel, "hintN", 1024, INT32_MAX),
                       getSetting(kernel, "hintK", 1024, INT32_MAX)}});
  if (shapes.empty() && request.oneCasePerShape)
    shapes.push_back({{128, 128, 64}});
  if (shapes.empty())
    return getDefaultWishes(kernel);

  SmallVector<Wish> wishes;
  for (Wish wish : shapes) {
    if (!request.oneCasePerShape)
      wishes.push_back(wish);
    wish.data = Data::Random;
    wishes.push_back(wish);
  }
  return wishes;
}

/// Whether a case takes the CPU device more than about a second.
static bool isSlow(const Kernel &kernel, const Reference &reference,
                   const Sizes &sizes) {
  constexpr uint64_t kMostMultiplyAdds = 1 << 27, kMostElements = 1 << 20;
  auto exceeds = [&](const Expr &amount, uint64_t most) {
    return expectedToOptional(amount.evaluate(sizes)) > most;
  };
  if (!reference.products.empty())
    return exceeds(reference.multiplyAdds, kMostMultiplyAdds);
  return any_of(kernel.buffers, [&](const Buffer &buffer) {
    return exceeds(countElements(buffer), kMostElements);
  });
}

Plan mcemm::runner::planCases(const Kernel &kernel, const Reference *reference,
                              const Request &request) {
  bool limitsWork = reference && request.shapes.empty() && !request.forTiming;
  auto isTooLarge = [&](Expected<Case> &solved) {
    return limitsWork && solved && isSlow(kernel, *reference, solved->sizes);
  };

  Plan plan;
  bool hasLargeCase = false;
  SmallVector<Problem, 1> products = getProducts(kernel, reference);
  SmallVector<Wish> wishes = getWishes(kernel, request);
  ArrayRef<Attention> attentions;
  if (reference)
    attentions = reference->attentions;
  bool findsFaults = limitsWork && !request.oneCasePerShape;
  if (findsFaults && !attentions.empty())
    wishes = getAttentionWishes(*reference);
  size_t usual = wishes.size();
  if (findsFaults)
    wishes.append(getDispatchWishes(kernel));
  for (Wish &wish : wishes)
    if (wish.sizes.empty())
      wish = request.forTiming ? withHeads(wish, attentions, 1, 4, 8)
                               : withHeads(wish, attentions, 1, 1, 1);
  DenseSet<const Dispatch *> reached;
  for (auto [number, wish] : enumerate(wishes)) {
    if (number >= usual && reached.size() == kernel.dispatches.size())
      break;
    wish.data = request.data.value_or(wish.data);
    wish.pad = request.pad.value_or(wish.pad);
    wish.offset = request.offset.value_or(wish.offset);
    // A stride that the user chose may keep C and D apart.
    wish.alias = request.alias || (wish.alias && request.params.empty());

    // Where fixed sizes make a default case slow, the free ones shrink.
    Expected<Case> solved = solve(kernel, products, request, wish);
    for (Shape &shape = wish.shape;
         isTooLarge(solved) && std::max({shape.m, shape.n, shape.k}) > 1;) {
      shape = {shape.m / 2 | 1, shape.n / 2 | 1, shape.k / 2 | 1};
      solved = solve(kernel, products, request, wish);
    }
    if (!solved) {
      std::string reason = toString(solved.takeError());
      if (wish.shapeIsExact)
        reason.insert(0, "cannot run " + wish.shape.str() + ": ");
      if (number < usual && !is_contained(plan.refusals, reason))
        plan.refusals.push_back(reason);
      continue;
    }
    // A single result says too little of a dispatch.
    bool isNew = number > 0 && reach(kernel, *solved, reached);
    if (number >= usual && !isNew)
      continue;
    bool repeats = any_of(plan.cases, [&](const Case &other) {
      return std::tie(other.params, other.offset, other.alias, other.data) ==
             std::tie(solved->params, solved->offset, solved->alias,
                      solved->data);
    });
    if (repeats || (isTooLarge(solved) && std::exchange(hasLargeCase, true)))
      continue;
    if (!plan.cases.empty() && plan.cases.back().sizes == solved->sizes)
      plan.cases.back().isMeasured = false;
    plan.cases.push_back(*solved);
  }
  return plan;
}
