#include "cli/program.hpp"

int main(int argc, char** argv) { return ibccsweep::run_program(argc, argv); }
