"""How a project puts its objects together: one model, and one reader for each style."""
