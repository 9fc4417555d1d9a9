// medvox for C++17: label statistics, grid patching and surface distances, on the CPU or an NVIDIA GPU.
// SPDX-License-Identifier: Apache-2.0
//
// A header-only layer over medvox.h, whose comments define each function, option and column. What differs here:
//
// Arguments  come as: context, inputs, outputs, options, call. The last two have defaults.
// Errors     are thrown as medvox::Error.
// Handles    free themselves. Copies of a Context, Table, Grid or Case share one handle; the others only move.
// Options    are aggregates. Later versions append members, so set them by name.

#ifndef MEDVOX_HPP
#define MEDVOX_HPP

// Xlib defines Status as a macro. A program that includes it says medvox::StatusCode in place of medvox::Status.
#pragma push_macro("Status")
#undef Status

#include "medvox/context.hpp"
#include "medvox/device.hpp"
#include "medvox/distances.hpp"
#include "medvox/error.hpp"
#include "medvox/inference.hpp"
#include "medvox/labels.hpp"
#include "medvox/options.hpp"
#include "medvox/patches.hpp"
#include "medvox/shape.hpp"
#include "medvox/stats.hpp"
#include "medvox/table.hpp"
#include "medvox/tensor.hpp"

#pragma pop_macro("Status")

#endif
