// Small CUDA programs, each with known counts: cuda_scenarios KERNELS.ptx SCENARIO [NUMBER]
#include <fstream>
#include <sstream>

#include "scenarios.h"

int main(int count, char** arguments) {
  ptx = (std::stringstream() << std::ifstream(arguments[1]).rdbuf()).str();
  number = count > 3 ? atol(arguments[3]) : 0;
  Scenarios all;
  for (const Scenarios& some : {kWork, kEndings, kArguments, kProfilers}) all.insert(some.begin(), some.end());
  all.at(arguments[2])();
}
