#!/usr/bin/env node
// Under this name, the fake agent gives the version of a Claude Code that has the two-way mode.
import './agent-cli.mjs';
