// Writes a file through C++'s streams, and reads it back.
#include <fstream>

int main()
{
    {
        std::ofstream out("text");
        for (int i = 0; i < 100000; i++)
            out << "step " << i << '\n';
    }
    std::ifstream in("text");
    int lines = 0;
    for (std::string line; std::getline(in, line);)
        lines++;
    return lines != 100000;
}
