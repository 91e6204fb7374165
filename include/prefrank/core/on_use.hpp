// An inline function makes the compiler instantiate all the Eigen and Boost.Math that it calls, in
// every program that includes it. As a template, it costs that only in a program that uses it. So
// the functions that a plain fit does not need carry this mark, and so must their callers.
#pragma once

#define PREFRANK_ON_USE template <class = void>
