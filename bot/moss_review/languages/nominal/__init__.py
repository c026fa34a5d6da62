"""What Java and C# share: classes that name their bases, overloads, and types that are found by namespace."""
