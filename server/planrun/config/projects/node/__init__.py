"""What npm, pnpm, Yarn and Bun projects share."""
