void make_calls(void);

int main(void)
{
    make_calls();
    return 0;
}
