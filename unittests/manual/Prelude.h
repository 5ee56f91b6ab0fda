/// What the examples of the manual and of the public headers take for granted. Nothing here is defined, so
/// only examples that do not run can use it. See Extract.cpp.
#pragma once

#include "polydom/formats/Draw.h"
#include "polydom/llvm/Analysis.h"
#include "polydom/llvm/RuntimeCheck.h"
#include "polydom/program/Builder.h"
#include "polydom/testing/Matchers.h"

#include <llvm/IR/IRBuilder.h>

#include <fstream>
#include <iostream>
#include <sstream>
#include <thread>

// A test in an example is just a block of the function around it.
#pragma push_macro("TEST")
#undef TEST
#define TEST(suite, name)

namespace polydom::manual::on_programs {

using namespace polydom::testing;

extern ProgramBuilder b;
extern Block entry, body;
extern Expr n, m;
extern Graph graph;
extern Program program;
extern ValueId i, bound;
extern LoopId loop;
extern Result<Domains> domains;
extern Claim claim;
extern Set domain, projected, mySet;
extern std::string text, irText;
extern isl_ctx *ctx;
extern isl_set *raw, *myIslSet, *myInvalidContext;

bool fails(const Program &program);
void optimize(const Domains &domains);
Set myDomainOf(const Program &program, BlockId block);

} // namespace polydom::manual::on_programs

/// For include/polydom/llvm, and for the page on LLVM.
namespace polydom::manual::on_llvm {

using ::llvm::IRBuilder;

extern ::llvm::FunctionAnalysisManager manager;
extern ::llvm::Function &function;
extern ::llvm::BasicBlock &block, *preheader;
extern ::llvm::Loop &loop;
extern ::llvm::LoopInfo &loopInfo;
extern ::llvm::DominatorTree &dominators;
extern Translation translation;
extern Result<RuntimeCheck> check;

} // namespace polydom::manual::on_llvm
