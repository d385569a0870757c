# The embedding model, fetched by the command that users run.
HARDWON_HOME="$CI_CACHE/semantic" hardwon semantic download > /dev/null
rm -f "$CI_CACHE"/semantic/memory.db*
export SEMANTIC_MODEL_FOLDER="$CI_CACHE/semantic/models/Xenova--all-MiniLM-L6-v2"
