"""The playground as a folder of files, with its Python running in the browser through Pyodide."""
